// Runs a launch on the least helpful GPU that the kernels must work on: blocks start in any order, few are resident at
// once, warps run at uneven speeds, and relaxed stores arrive late and out of order.
#pragma once

#include <cstddef>
#include <functional>

#include "block.hpp"

namespace upsweep::test {

enum class Order { forward, reverse, random };

struct Schedule {
  Order order = Order::random;  ///< In which blocks start.
  std::size_t resident = 4;     ///< No other block starts while this many are unfinished.
  bool shuffles_lanes = true;   ///< Without this, a warp's lanes take their turns, and so their atomics, in order.
};

/// Calls `kernel` in every thread. A deadlock or a divergent barrier ends in fail_launch.
void run_grid(std::size_t blocks, const Shape& shape, const Schedule& schedule, Random& random,
              const std::function<void()>& kernel);

}  // namespace upsweep::test
