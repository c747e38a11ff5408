#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::cpu {

/// How a value changes from one item of a leg to the next.
enum class Slope : std::uint8_t {
  uniform,  ///< It is the same throughout the call.
  level,
  rising,  ///< By one.
  unknown,
};

/// A leg is a run of items over which a function's index arithmetic is simple: `i + width` rises, `i / width` and
/// `i > 0` stay level, and `x.at_or(i - 1, 0)` is a stream. The values at its first item show how long that lasts.
///
/// Some slopes are guesses, as that `min(i + 1, last)` rises, or that an index is in range. Where one is wrong, as at
/// the edge of a stencil, the leg is left to the function as it stands.
struct Legs {
  /// Nothing, unless legs would spare the function some scalar step.
  static std::optional<Legs> of(const ir::Function& function, std::span<const ir::Slot> slots);

  std::vector<Slope> slopes;     ///< By node.
  std::vector<bool> is_in_head;  ///< By node: whether it is worked out at the first item.
  /// The function within a leg, node for node. What is level, or has no further use, has become an argument, and what
  /// rises an index. A read at a rising index is of a stream, in a new slot, and a store there has no index.
  ir::Function inside;
  std::vector<ir::Slot> slots;
};

/// The nodes of a division by a number that the host knows, as trace/division.cpp records it.
struct KnownDivision {
  ir::Id dividend;
  ir::Id multiplier;
  ir::Id first_shift;
  ir::Id second_shift;
};

/// The one that ends with that node, if any.
std::optional<KnownDivision> known_division(const ir::Function& function, ir::Id quotient);

}  // namespace upsweep::cpu
