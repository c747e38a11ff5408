#pragma once

#include <omp.h>

#include <cstddef>

#include "support/folds.hpp"

namespace conformance {

/// Uses a new queue, and gives the device's scratch memory that does not grow with a later call's input.
inline std::size_t fixed_scratch_of(const up::Queue& fresh) {
  // Any scan gives a queue a fixed amount, which Statistics.* bounds.
  EXPECT_TRUE(does_ordinary_work(fresh));
  // Each thread of the CPU also has a working set, which fits in its cache. The pieces in which it first took that go
  // back to the pool.
  const std::size_t working =
      is_cpu(fresh) ? 2 * std::size_t{400 << 10} * static_cast<std::size_t>(omp_get_max_threads()) : 0;
  fresh.device().trim();
  return fresh.device().statistics().scratch_bytes + working;
}

}  // namespace conformance
