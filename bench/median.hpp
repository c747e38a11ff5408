#pragma once

#include <algorithm>
#include <vector>

namespace bench {

/// Of an odd number of timings.
inline double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace bench
