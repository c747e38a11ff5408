// The tasks with bins, windows or exact sums. The peers' compilers read this too, so it includes nothing of Upsweep's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace bench {

/// Which items are combined.
enum class Groups : std::uint8_t {
  none,
  whole,
  rows,     ///< Of the task's width.
  windows,  ///< Ranges of the task's width, of which kWindowOverlap hold each item.
  indices,  ///< Each item names its bin. If the task has a width, each row does, and a bin is a row too.
  keys,     ///< Each item has a `uint32` key, made from its index.
};

enum class Fold : std::uint8_t {
  plus,
  exact_sum,
  max,
  count,  ///< A histogram, into `uint32`. It reads only the indices.
};

/// How the indices fall.
enum class Skew : std::uint8_t {
  even,
  same,  ///< All name one bin.
  zipf,  ///< Bin k is named in proportion to log((k + 2) / (k + 1)), which is about 1 / k.
};

/// The input, if it is floating. Each is a multiple of 2^-64 and below 2^30, so that 128 bits hold any exact sum.
enum class Values : std::uint8_t {
  normal,
  spread,  ///< Exponents from -30 to 29, evenly.
};

inline constexpr std::size_t kWindowOverlap = 4;

struct Grouping {
  Groups groups = Groups::none;
  Fold fold = Fold::plus;
  std::size_t bins = 0;
  Skew skew = Skew::even;
  Values values = Values::normal;
  /// The runner fills it in, and it lasts as long as the task's contenders.
  std::span<const std::int32_t> indices = {};

  /// An index times this is its key. Keys are thus in the order of their indices, and vary in every digit.
  [[nodiscard]] std::uint32_t key_step() const { return static_cast<std::uint32_t>(UINT32_MAX / bins); }
};

}  // namespace bench
