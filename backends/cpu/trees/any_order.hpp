#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cpu/vector/extremes.hpp"
#include "cpu/vector/folds.hpp"
#include "ir/program.hpp"

namespace upsweep::cpu {

/// A reduce whose result no order can change: one that combines each field, an integer, by a built-in operator, or one
/// that picks an item and its index as `argmax` does.
struct AnyOrder {
  struct Field {
    ir::Op op;
    FoldStep fold;
    /// For a sum of `select(c, a, b)` with two host numbers: those two. `load` then gives `c`, which is counted.
    std::vector<ir::Node> choices = {};
  };

  /// With `takes_floats`, also for `min` and `max` of those.
  static std::optional<AnyOrder> of(const ir::Program& program, bool takes_floats);

  [[nodiscard]] bool picks() const { return fields.empty(); }

  /// The program's, less the casts that widen its results, or less the index.
  ir::Function load;
  /// The slot that it merely reads.
  std::optional<std::size_t> stream;
  std::vector<Field> fields;  ///< Empty if it picks an item.
  ExtremeSteps extremes = {};
  bool narrows = false;  ///< Whether any cast has gone.
};

}  // namespace upsweep::cpu
