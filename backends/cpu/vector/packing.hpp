// Moves the flagged items of an array together, in order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace upsweep::cpu {

/// A step may write so many items past its results.
inline constexpr std::size_t kPackingSlack = 16;

struct Flags {
  const std::uint64_t* bits;
  std::size_t count;
  std::size_t set;
};

struct PackingSteps {
  /// Writes a bit for each boolean, and returns how many are set.
  std::size_t (*bits)(const void* booleans, std::size_t count, std::uint64_t* bits);
  /// By the logarithm of the items' size. The second takes the integers from `first` on, of 4 or 8 bytes.
  std::array<void (*)(Flags flags, const void* items, void* out), 4> items;
  std::array<void (*)(Flags flags, std::uint64_t first, void* out), 4> positions;
};

PackingSteps packing_steps();

}  // namespace upsweep::cpu
