// `std::max` on traced values.

#include <algorithm>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::inclusive_scan(q, x, x, [](auto a, auto b) { return std::max(a, b); });
#else
  up::inclusive_scan(q, x, x, [](auto a, auto b) { return up::max(a, b); });
#endif
}
