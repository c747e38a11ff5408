// Rough guesses at how long work takes. They decide only how it is shared among threads.
#pragma once

#include <cstdint>

namespace upsweep::cpu {

struct Context;
struct Kernel;

/// Nanoseconds for one item whose data is in the cache.
struct Cost {
  double interpreted = 0;
  double native = 0;
  bool is_even = true;  ///< False if there is a loop, which may take any time.
};

Cost cost_of(const Kernel& kernel);

struct Effort {
  unsigned workers;
  bool is_dealt;  ///< The work is even and brief, so the caches matter more than the balance. See Assignment.
};

/// For `items` that can be cut into at most `pieces`.
Effort effort_of(const Kernel& kernel, const Context& context, std::uint64_t items, std::uint64_t pieces);

}  // namespace upsweep::cpu
