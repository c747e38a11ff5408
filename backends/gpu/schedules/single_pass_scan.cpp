#include "gpu/schedules/single_pass_scan.hpp"

#include <utility>

namespace upsweep::gpu {
namespace {

/// A batch's tree must fit in the queue's state.
std::size_t fit_batch(const Plan& plan, std::size_t wanted) {
  const auto tree_bytes = [&](std::size_t tiles) {
    const std::size_t nodes = tiles + (MOST_TREE_LEVELS - 1) * std::max(tiles / plan.lanes, plan.lanes);
    return nodes * plan.accumulator_words() * sizeof(u64);
  };
  while (wanted > plan.lanes && tree_bytes(wanted) > SCRATCH_BYTES - SCRATCH_TREE) wanted /= 2;
  return wanted;
}

}  // namespace

SinglePassScan::SinglePassScan(const Problem& problem, TilePlan plan)
    : plan_(std::move(plan)), batch_tiles_(fit_batch(plan_, problem.tuning.batch_tiles)) {
  // The look-back warps need a third stage, as each takes a round.
  if (problem.tuning.specialise != 0 && plan_.stages >= 3) specialise(problem.limits);
}

void SinglePassScan::specialise(const Limits& limits) {
  TilePlan specialised = plan_;
  specialised.is_specialised = true;
  // Wide items make a tile short, and the look-back warps slow.
  TilePlan merged = specialised;
  merged.merge_blocks();
  if (plan_.items < kMostLooseItems && plan_.accumulator_words() <= 8 && merged.block().fits(merged, limits)) {
    plan_ = merged;
  } else if (specialised.block().fits(specialised, limits)) {
    plan_ = specialised;
  }
}

Block SinglePassScan::block() const { return plan_.block(); }

Recipe SinglePassScan::recipe() const {
  Recipe recipe{{"upsweep_scan"}, {{"BATCH_TILES", batch_tiles_}}};
  plan_.add_to(recipe);
  recipe.include({"tickets.h", "tile_tree.h", "tile_tickets.h",
                  plan_.is_specialised ? "scan_specialised.h" : "scan_single_pass.h"});
  return recipe;
}

void SinglePassScan::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  header.pieces = pieces(header.outputs, plan_.tile_items());
  plan_.layout == ir::Layout::whole ? launch_whole(launcher) : launch_lines(launcher);
}

void SinglePassScan::launch_whole(Launcher& launcher) const {
  Header& header = launcher.header();
  launcher.use_state(header.length >= plan_.tile_items());
  for (; header.first < header.pieces; header.first += batch_tiles_)
    run_tiles(launcher, std::min<std::uint64_t>(header.pieces - header.first, batch_tiles_));
}

// One launch, in which each line has a tree of its own.
void SinglePassScan::launch_lines(Launcher& launcher) const {
  const Header& header = launcher.header();
  const std::uint64_t bands = pieces(header.lines, plan_.tile_lines);
  const std::uint64_t nodes = bands * plan_.tile_lines * 2 * pieces(header.length, plan_.tile_items());
  launcher.use_tagged(nodes * plan_.accumulator_words());
  run_tiles(launcher, header.pieces * bands);
}

void SinglePassScan::run_tiles(Launcher& launcher, std::uint64_t tiles) const {
  Header& header = launcher.header();
  header.tiles = tiles;
  header.stages = tiles <= launcher.resident_blocks() ? 1 : plan_.stages;
  launcher.run(kMainEntry, std::min(tiles, launcher.resident_blocks()), plan_.shared_bytes(header.stages));
  launcher.count_epoch();
}

}  // namespace upsweep::gpu
