#include "gpu/schedules/order_tile.hpp"

#include "gpu/homes.hpp"
#include "ir/packing.hpp"

namespace upsweep::gpu {
namespace {

constexpr std::size_t kRegisters = 64 << 10;  // of a multiprocessor
constexpr std::size_t kOtherRegisters = 25;   // that a thread needs beside its chunk

}  // namespace

OrderPlan::OrderPlan(const Problem& problem, std::size_t wanted_threads)
    : Plan(problem, wanted_threads),
      field_bytes(ir::bytes_of(problem.program.fields)),
      homeless_bytes(gpu::homeless_bytes(problem.program)),
      keeps_all(problem.lines.kept == 0),
      order_is_guarded(problem.program.order.needs_real_items()) {}

void OrderPlan::add_places_to(Recipe& recipe) const {
  recipe.define({{"FIELD_BYTES", field_bytes},
                 {"KEEPS_ALL", keeps_all},
                 {"ORDER_IS_GUARDED", order_is_guarded},
                 {"IS_MERGE", is_merge},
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

OrderTile::OrderTile(const Problem& problem, std::size_t wanted_threads, std::size_t most_items, bool with_list)
    : OrderPlan(problem, wanted_threads),
      has_list(with_list),
      order_may_fail(problem.program.order_form == ir::Order::comparison) {
  const bool holds_keys = problem.program.order_form == ir::Order::key;
  const std::size_t bytes = 4 * accumulator_words() + (holds_keys ? round_up(ir::key_bytes(problem.program), 4) : 0);
  chunk_items = std::min({problem.tuning.merge_bytes / bytes, problem.tuning.merge_items, most_items});
  chunk_items = chunk_items < 3 ? 2 : (chunk_items - 1) | 1;
  // Sorting a chunk compares every pair of its items, but works out each key only once.
  const std::size_t order = weight_of(problem.program.order);
  const std::size_t load = weight_of(problem.program.load) + weight_of(problem.program.load_second);
  while (chunk_items > 3 && chunk_items * (load + order * (order_may_fail ? chunk_items / 2 + 2 : 3)) > kMostWeight)
    chunk_items -= 2;
  has_gaps = layout == ir::Layout::segments || (problem.lines.count > 1 && problem.lines.length <= tile_items());
  while (!block().fits(*this, problem.limits)) halve_threads(problem.limits);
  const std::size_t registers = round_up(chunk_items * bytes / 4 + kOtherRegisters, 8);
  blocks = std::clamp<std::size_t>(kRegisters / registers / threads(), 1, 16);
}

// A merge reads up to a chunk past the tile's end.
std::size_t OrderTile::list_at() const {
  const std::size_t items = tile_items() + chunk_items + 1;
  return round_up(tile_at() + (items + (has_gaps ? items / gap_items() : 0)) * item_bytes, 4);
}

Block OrderTile::block() const { return {threads(), list_at() + (has_list ? 4 * tile_items() : 0)}; }

void OrderTile::add_to(Recipe& recipe) const {
  add_places_to(recipe);
  recipe.define({{"CHUNK_ITEMS", chunk_items},
                 {"GAP_ITEMS", gap_items()},
                 {"TILE_AT", tile_at()},
                 {"HAS_GAPS", has_gaps},
                 {"LIST_AT", list_at()},
                 {"ORDER_MAY_FAIL", order_may_fail},
                 {"HAS_PASSES", has_passes}});
  recipe.include({"order_tile.h"});
}

}  // namespace upsweep::gpu
