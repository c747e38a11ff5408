// Where some items have their first NaN, or else the first of their least or greatest.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/types.hpp"

namespace upsweep::cpu {

/// A shorter row is slow to take alone. With items of 32 or 64 bits, it gets one lane of a vector instead.
inline constexpr std::size_t kShortestLoneRow = 96;

struct ExtremeSteps {
  /// Of one item or more. Gives `count` if there is a `rival`, which comes before them all, and it wins.
  std::size_t (*of_line)(const void* items, std::size_t count, const void* rival) = nullptr;
  /// Of rows of four items or more. Each position counts from the start of the first.
  void (*of_rows)(const void* items, std::size_t length, std::size_t rows, std::uint32_t* winners) = nullptr;
};

/// For `min` or `max`.
ExtremeSteps extreme_steps(ir::Op op, ir::Type items);

}  // namespace upsweep::cpu
