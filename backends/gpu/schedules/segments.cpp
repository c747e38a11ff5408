#include "gpu/schedules/segments.hpp"

namespace upsweep::gpu {
namespace {

constexpr std::size_t kMostChunkItems = 16;
/// Lanes that read their own chunks should not be far apart.
constexpr std::size_t kDirectChunkItems = 4;
/// One warp walks through all the totals of a long segment.
constexpr std::size_t kMostShares = 1 << 16;
/// Shares differ in size by up to their own, so the device should get through several for each warp that it holds.
constexpr std::size_t kSharesPerWarp = 4;

}  // namespace

Segments::Segments(const Problem& problem)
    : plan_(problem, problem.tuning.segment_threads),
      is_scan_(ir::stores_each_item(problem.program.kind)),
      has_ranges_(problem.program.offset.results.size() == 3),
      // A reduce keeps no items, and so need not have room for wide ones.
      has_window_(is_scan_ || plan_.has_narrow_accumulator()),
      chunk_(has_window_ ? fitting(problem.tuning.segment_bytes, 4 * plan_.accumulator_words()) : kDirectChunkItems),
      most_rounds_(problem.tuning.segment_rounds) {
  const std::size_t weight = (is_scan_ ? 6 : 3) * (plan_.calls_operator ? 1 : weight_of(problem.program.combine)) +
                             3 * weight_of(problem.program.load);
  chunk_ = std::min({chunk_, kMostChunkItems, fitting(kMostWeight, weight)});
  while (!block().fits(plan_, problem.limits)) plan_.halve_threads(problem.limits);
  if (plan_.has_narrow_accumulator()) plan_.blocks = problem.tuning.segment_blocks;
}

// A round, and its gaps.
std::size_t Segments::window_bytes() const {
  return has_window_ ? (round() + plan_.lanes) * 4 * plan_.accumulator_words() : 0;
}

Block Segments::block() const {
  return {plan_.threads(), control().bytes(plan_) + plan_.warps * (window_bytes() + 2 * SEGMENT_CUT_BYTES)};
}

Recipe Segments::recipe() const {
  Recipe recipe{{"upsweep_segments"},
                {{"IS_REDUCE", !is_scan_},
                 {"HAS_RANGES", has_ranges_},
                 {"IS_DIRECT", has_ranges_ || !has_window_},
                 {"CHUNK", chunk_},
                 {"WINDOW_BYTES", window_bytes()}}};
  control().add_to(recipe, plan_);
  recipe.include({"warp.h", "segment_window.h", "segment_trees.h", "segment_walk.h", "segments.h"});
  return recipe;
}

void Segments::use_scratch(Launcher& launcher) const {
  Header& header = launcher.header();
  const std::size_t counters = plan_.is_single_pass ? 4 * header.tiles : 0;
  const std::size_t totals = 4 * plan_.accumulator_words() * header.tiles;
  if (counters <= SCRATCH_TREE - SCRATCH_COUNTERS && totals <= SCRATCH_COUNTERS - SCRATCH_TOTALS) {
    header.counters = SCRATCH_COUNTERS;
    header.temporary = SCRATCH_TOTALS;
    launcher.use_state(false);
  } else {
    header.temporary = counters;
    launcher.use_temporary(counters + totals, counters);
  }
}

void Segments::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  if (header.lines == 0) return;
  // Only the device knows how many items ranges have, and it makes the shares as long as they must be.
  const std::uint64_t warps = launcher.resident_blocks() * plan_.warps;
  const std::uint64_t points = header.inputs + header.lines;
  const std::uint64_t share = round() * std::min(fitting(points, kSharesPerWarp * warps * round()), most_rounds_);
  header.span_height = static_cast<u64>(std::countr_zero(share));
  header.tiles =
      std::min(std::max(pieces(points, share),
                        has_ranges_ ? std::min(kSharesPerWarp * warps, header.lines * pieces(points, share)) : 0),
               kMostShares);
  use_scratch(launcher);

  const auto run = [&](u64 jobs) {
    header.jobs = jobs;
    launcher.run(kMainEntry, pieces(header.tiles, plan_.warps));
  };
  if (plan_.is_single_pass && !is_scan_) {
    run(JOB_SEGMENTS | JOB_TOTAL | JOB_PREFIXES);
    return;
  }
  if (header.inputs >= share) {
    run(plan_.is_single_pass ? JOB_TOTAL | JOB_PREFIXES : JOB_TOTAL);
    if (!plan_.is_single_pass) run(JOB_PREFIXES);
  }
  run(JOB_SEGMENTS | (is_scan_ ? JOB_PIECE : 0) | JOB_TAIL);
}

}  // namespace upsweep::gpu
