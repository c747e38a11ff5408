#include "gpu/schedules/top_k.hpp"

namespace upsweep::gpu {

// The tile should hold four times what is kept, so that it seldom needs sorting. Even half as much again does better
// than a sort of the line.
std::optional<TopK> TopK::plan_for(const Problem& problem) {
  const auto has_room = [&](const OrderTile& tile) { return 4 * problem.lines.kept <= tile.tile_items(); };
  OrderTile plan(problem, problem.tuning.merge_threads, OrderTile::kBriefChunk, true);
  const bool is_brief = has_room(plan);
  for (std::size_t threads = problem.tuning.merge_threads; !has_room(plan) && threads <= 1024; threads *= 2)
    plan = OrderTile(problem, threads, OrderTile::kModestChunk, true);
  if (3 * problem.lines.kept > 2 * plan.tile_items() || problem.lines.length <= plan.tile_items()) return std::nullopt;
  // The threads mostly wait for memory, so many of them matter more than the sorts' registers do.
  if (plan.has_narrow_accumulator())
    plan.blocks = std::clamp<std::size_t>((is_brief ? 1536 : 1024) / plan.threads(), 1, 16);
  const std::size_t weight = weight_of(problem.program.load) + weight_of(problem.program.order);
  return TopK(std::move(plan), std::min<std::size_t>(fitting(kMostWeight / 2, weight), 16));
}

Recipe TopK::recipe() const {
  Recipe recipe{{"upsweep_top_k"}, {{"BATCH_ROUNDS", batch_rounds_}}};
  plan_.add_to(recipe);
  recipe.include({"tile_sort.h", "top_k.h"});
  return recipe;
}

/// Enough to fill the device, as long as each leaves little for the next level.
std::uint64_t TopK::spans(const Header& header, std::uint64_t length) {
  // A position in a span has 32 bits.
  return std::max<u64>(std::min<u64>(header.line_blocks, length / header.share), (length >> 31) + 1);
}

void TopK::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  header.line_blocks = launcher.resident_blocks() / header.lines;
  header.share = std::max<u64>(16 * header.outputs, 4 * plan_.tile_items());
  std::uint64_t items = 0;
  for (u64 count = spans(header, header.length); count > 1; count = spans(header, count * header.outputs)) {
    items += header.lines * count * header.outputs;
  }
  if (items != 0) plan_.use_scratch(launcher, 0, 0, items, false);
  do {
    header.pieces = spans(header, header.inputs);
    launcher.run_most(kMainEntry, header.lines * header.pieces);
    header.inputs = header.pieces * header.outputs;
    ++header.pass;
    header.level = header.upper;
    header.upper += header.lines * header.inputs;
  } while (header.pieces > 1);
}

}  // namespace upsweep::gpu
