#include "gpu/schedules/two_pass_scan.hpp"

#include <utility>

namespace upsweep::gpu {

TwoPassScan::TwoPassScan(const Problem& problem, TilePlan plan) : plan_(std::move(plan)), spans_(problem, plan_) {}

Block TwoPassScan::block() const { return plan_.block(); }

Recipe TwoPassScan::recipe() const {
  Recipe recipe{{"upsweep_scan"}};
  plan_.add_to(recipe);
  spans_.add_to(recipe, plan_);
  recipe.include({"scan_two_pass.h"});
  return recipe;
}

void TwoPassScan::launch(Launcher& launcher) const {
  launcher.use_state(false);
  Header& header = launcher.header();
  header.span_height = spans_.height(plan_, header.outputs, launcher.resident_blocks(), plan_.tile_items());
  const std::uint64_t spans = pieces(header.outputs, u64{1} << header.span_height);
  spans_.allow_fewer(plan_, launcher, spans, plan_.tile_items());
  if (spans > 1) launcher.run(Spans::kEntry, spans - 1, plan_.shared_bytes(0));
  header.stages = 1;
  launcher.run(kMainEntry, spans, plan_.shared_bytes(1));
}

}  // namespace upsweep::gpu
