// Four levels of the tree at once, in registers, for the most used built-in operators.
#pragma once

#include <cstddef>

#include "ir/types.hpp"

namespace upsweep::cpu {

inline constexpr unsigned kFusedLevels = 4;

struct FusedSteps {
  /// The steps take a multiple of this many items. It is 0 where the operator has no fused steps.
  std::size_t granule = 0;
  /// Writes the total of each 16 items.
  void (*totals)(const void* items, void* totals, std::size_t count) = nullptr;
  /// Given the prefix before each 16 items, writes the prefix before each item. `fine` may be `items`.
  void (*prefixes)(const void* items, const void* coarse, void* fine, std::size_t count) = nullptr;
};

FusedSteps fused_steps(ir::Op op, ir::Type type);

}  // namespace upsweep::cpu
