#include "gpu/schedules/order_tile.hpp"

#include "gpu/homes.hpp"

namespace upsweep::gpu {

OrderPlan::OrderPlan(const Problem& problem, std::size_t wanted_threads)
    : Plan(problem, wanted_threads),
      homeless_bytes(gpu::homeless_bytes(problem.program)),
      keeps_all(problem.lines.kept == 0) {
  for (const ir::Type field : problem.program.fields) field_bytes += ir::size_of(field);
}

void OrderPlan::add_to(Recipe& recipe) const {
  recipe.define({{"FIELD_BYTES", field_bytes},
                 {"KEEPS_ALL", keeps_all},
                 {"IS_MERGE", is_merge},
                 {"HAS_SEGMENTS", layout == ir::Layout::segments},
                 {"SHARED_BYTES", shared_bytes()}});
  recipe.include({"block.h", "places.h"});
}

void OrderPlan::use_scratch(Launcher& launcher, std::size_t tables, std::size_t zeros, std::uint64_t items,
                            bool uses_homes) const {
  Header& header = launcher.header();
  header.temporary = round_up(tables, 256);
  header.capacity = round_up(items, 256);
  launcher.use_temporary(header.temporary + header.capacity * (field_bytes + (uses_homes ? homeless_bytes : 0)), zeros);
}

OrderTile::OrderTile(const Problem& problem, std::size_t wanted_threads, std::size_t spare)
    : OrderPlan(problem, wanted_threads),
      chunk_items(
          std::clamp<std::size_t>(fitting(problem.tuning.merge_bytes, item_bytes), 2, problem.tuning.merge_items)),
      spare_halves(spare),
      order_is_guarded(problem.program.order.needs_real_items()),
      order_may_fail(problem.program.order_form == ir::Order::comparison) {
  while (!block().fits(*this, problem.limits)) halve_threads(problem.limits);
  // Items in registers, and their keys, leave room for fewer threads.
  const std::size_t fill = problem.tuning.merge_fill / (chunk_items * item_bytes > 64 ? 2 : 1);
  blocks = std::max<std::size_t>(fill / threads(), 1);
  blocks = std::min<std::size_t>(blocks, 16);
}

Block OrderTile::block() const {
  const std::size_t items = tile_items() + std::max(spare_halves * tile_items() / 2, chunk_items + 1);
  return {threads(), tile_at() + (items + items / gap_items() + 1) * item_bytes};
}

void OrderTile::add_to(Recipe& recipe) const {
  OrderPlan::add_to(recipe);
  recipe.define({{"CHUNK_ITEMS", chunk_items},
                 {"GAP_ITEMS", gap_items()},
                 {"TILE_AT", tile_at()},
                 {"ORDER_IS_GUARDED", order_is_guarded},
                 {"ORDER_MAY_FAIL", order_may_fail},
                 {"HAS_PASSES", has_passes}});
  recipe.include({"order_tile.h"});
}

}  // namespace upsweep::gpu
