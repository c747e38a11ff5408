#include "gpu/schedules/partition.hpp"

namespace upsweep::gpu {

Partition::Partition(const Problem& problem)
    : plan_(problem, problem.tuning.merge_threads), most_spans_(problem.tuning.spans) {}

Recipe Partition::recipe() const {
  Recipe recipe{{"upsweep_partition", "upsweep_count_spans"}};
  plan_.add_to(recipe);
  recipe.include({"partition.h"});
  return recipe;
}

void Partition::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  // A span's count has 32 bits.
  const u64 span = std::clamp<u64>(pieces(header.inputs, most_spans_), plan_.tile_items(), u64{1} << 31);
  header.span_height = std::bit_width(span - 1);
  const std::uint64_t spans = pieces(header.inputs, u64{1} << header.span_height);
  launcher.use_temporary(4 * spans);
  launcher.run(1, spans, plan_.shared_bytes());
  launcher.run(kMainEntry, spans);
}

}  // namespace upsweep::gpu
