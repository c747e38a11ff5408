// The whole tree over short lines, in registers, with a line in each lane. For the most used built-in operators.
#pragma once

#include <cstddef>

#include "ir/types.hpp"

namespace upsweep::cpu {

/// A pass's vectors are no wider than this. It may read and write that far past the end of each of its arrays.
inline constexpr std::size_t kLaneVectorBytes = 32;

/// A reduce prefetches the pages of each aligned window of this size side by side, so it must look well past one.
inline constexpr std::size_t kPrefetchWindow = 16 << 10;

/// What a pass does on the side, a little at a time, so that memory is busy while it computes: it prefetches the next
/// tile, and writes the last one's results around the cache. `to` is on a cache line.
struct Traffic {
  const std::byte* ahead = nullptr;
  const std::byte* ahead_end = nullptr;
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  std::byte* to_end = nullptr;
};

/// `items` is an array of `blocks` by `length` by `stride`, whose lines run along the middle axis. Rows are taken a
/// vector's worth at a time, so `blocks` is rounded up if the stride is 1.
struct Pass {
  const void* items;
  void* results;      ///< Shaped like the items, or with one for each line.
  const void* start;  ///< What the prefixes in each column of a block are folded from.
  const void* first;  ///< What an exclusive scan gives in its place.
  std::size_t blocks;
  std::size_t length;
  std::size_t stride;
  bool is_half_pace;  ///< Leaves half of the traffic to another pass.
};

struct LaneSteps {
  using Step = void (*)(const Pass& pass, Traffic& traffic);

  Step reduce = nullptr;
  Step scan = nullptr;
};

LaneSteps lane_steps(ir::Op op, ir::Type type, bool is_inclusive);

}  // namespace upsweep::cpu
