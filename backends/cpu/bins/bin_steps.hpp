// The loops that combine values into the cells of a table. No vector instruction helps with them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/vector/order_steps.hpp"
#include "ir/types.hpp"

namespace upsweep::cpu {

/// Neighbouring items take turns at this many copies of a small table, so that none waits for the store of the last.
inline constexpr std::size_t kTableCopies = 4;

/// One term of some items, none of whose bins is past the last.
struct Terms {
  const void* bins;
  const std::uint32_t* planes;  ///< If this is null, all are in `plane`.
  std::uint32_t plane;
  const void* values;  ///< If this is null, all are 1.
  std::size_t count;
  std::size_t plane_cells;
  const void* ahead;  ///< As many bytes as the bins have are prefetched from here.
};

/// What one thread has yet to combine into a table that all share. A busy cell stays here, and so is not fought over.
struct HeldCells {
  static constexpr unsigned kHeight = 10;

  std::array<std::uint32_t, 1 << kHeight> cells;
  std::array<std::uint64_t, 1 << kHeight> values;
};

struct BinSteps {
  OrderSteps words{};  ///< On the bins.
  /// Into the thread's own table, whose copies are `pitch` cells apart. That is 0 if there is just one.
  void (*combine)(const Terms& terms, void* table, std::size_t pitch) = nullptr;
  /// Into a shared table, by way of `held`, which starts as zeros and must be released at the end.
  void (*hold)(const Terms& terms, void* table, HeldCells& held) = nullptr;
  void (*release)(void* table, const HeldCells& held) = nullptr;
};

BinSteps bin_steps(ir::Type bin, ir::Op op, ir::Type cell);

}  // namespace upsweep::cpu
