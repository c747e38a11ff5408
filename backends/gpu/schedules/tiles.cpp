#include "gpu/schedules/tiles.hpp"

#include "gpu/schedules/spans.hpp"

namespace upsweep::gpu {

TilePlan::TilePlan(const Problem& problem) : Plan(problem, problem.tuning.scan_threads) {
  const Tuning& tuning = problem.tuning;
  const std::uint64_t columns = layout == ir::Layout::whole ? 1 : problem.lines.stride;
  if (has_narrow_accumulator()) blocks = tuning.scan_blocks;

  // A round has a high fixed cost, so a tile may be half as large again, and then takes the room of a stage.
  const bool is_loose = columns > 1 || marking != ir::Marking::none;
  std::size_t loaded_bytes = problem.in.bytes;
  // The flags of a `copy_if` are not kept, and should not halve its tile.
  if (marking == ir::Marking::ranks) loaded_bytes = std::min(loaded_bytes, std::max(item_bytes, loaded_bytes * 2 / 3));
  items = std::min({fitting(tuning.scan_bytes * 3 / 2, item_bytes), fitting(tuning.scan_bytes, loaded_bytes),
                    tuning.scan_items, is_loose ? kMostLooseItems : SIZE_MAX});
  stages = is_single_pass ? tuning.stages : 1;
  // Columns need the room too: as first-level cache, for their many short loads.
  if (columns > 1 || items * item_bytes > tuning.scan_bytes) stages = std::min<std::size_t>(stages, 2);
  tile_lines = std::min({std::bit_ceil(columns), tuning.tile_lines, warps});
  fit_shared_memory(problem.limits);

  // A scan leaves little of the first-level cache to gather loose items from, so lanes read single words.
  const std::size_t group = problem.in.is_aligned ? block_input_group(problem, *this) : fitting(4, problem.in.widest);
  input_group = columns > 1 ? 1 : std::min(group, items);
  if (problem.writes_vectors && problem.out.widest != 0)
    output_group = std::min(fitting(kVectorBytes, problem.out.widest), items);
}

/// Gives up first what costs least.
void TilePlan::fit_shared_memory(const Limits& limits) {
  while (shared_bytes(stages) > limits.shared_bytes_per_block) {
    if (stages > 2) {
      --stages;
    } else if (items > 1) {
      items /= 2;
    } else {
      halve_threads(limits);
      tile_lines = std::min(tile_lines, warps);
    }
  }
}

Control TilePlan::control() const {
  return {.digits = tile_lines * MOST_DIGITS,
          .pending = is_single_pass ? 1 : Spans::pending(*this),
          .stages = stages,
          .tile_lines = tile_lines,
          .bounds = is_specialised ? stages * warps : tile_lines,
          // Enough for one pass where half of the items are kept, and few enough to leave room for the stages.
          .list_items = marking == ir::Marking::ranks ? pieces(lanes * items * 3, 4) : 0};
}

std::size_t TilePlan::gap_bytes() const {
  return !std::has_single_bit(item_bytes) && items * item_bytes % 32 == 0 ? 16 : 0;
}

std::size_t TilePlan::stage_bytes() const {
  const std::size_t flag_bytes = marking == ir::Marking::none ? 0 : round_up(4 * threads(), 128);
  return round_up(threads() * (items * item_bytes + gap_bytes()), 128) + flag_bytes;
}

std::size_t TilePlan::shared_bytes(std::size_t stages_used) const {
  return control().bytes(*this) + stages_used * stage_bytes();
}

void TilePlan::add_to(Recipe& recipe) const {
  control().add_to(recipe, *this);
  recipe.define({{"ITEMS", items}, {"GAP_BYTES", gap_bytes()}, {"STAGE_BYTES", stage_bytes()}});
  recipe.include({"stage.h", "tile.h", layout == ir::Layout::columns ? "tile_columns.h" : "tile_rows.h"});
  if (marking == ir::Marking::ranks) recipe.include({"tile_ranks.h"});
}

}  // namespace upsweep::gpu
