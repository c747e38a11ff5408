#pragma once

#include <cstddef>

#include "gpu/schedules/recipe.hpp"

namespace upsweep::gpu {

/// The start of the shared memory of a block that combines: the lengths of the arrays of Control in kernels/tree.h.
struct Control {
  std::size_t digits = MOST_DIGITS;
  std::size_t pending = 1;
  std::size_t stages = 1;
  std::size_t tile_lines = 1;
  std::size_t bounds = 1;      ///< Pairs.
  std::size_t list_items = 0;  ///< Of each warp.

  [[nodiscard]] std::size_t bytes(const Plan& plan) const {
    const std::size_t accumulators =
        (plan.has_exchange ? 0 : plan.lanes) + digits + pending + stages * (plan.warps + tile_lines) + 2 * bounds;
    const std::size_t words = accumulators * plan.accumulator_words() + stages + KEPT_TICKETS + 4;
    return round_up(4 * words + 2 * plan.warps * list_items, 128);
  }

  void add_to(Recipe& recipe, const Plan& plan) const {
    recipe.define({{"CONTROL_DIGITS", digits},
                   {"CONTROL_PENDING", pending},
                   {"STAGES", stages},
                   {"TILE_LINES", tile_lines},
                   {"CONTROL_BOUNDS", bounds},
                   {"LIST_ITEMS", list_items},
                   {"CONTROL_BYTES", bytes(plan)}});
    recipe.include({"tree.h"});
  }
};

}  // namespace upsweep::gpu
