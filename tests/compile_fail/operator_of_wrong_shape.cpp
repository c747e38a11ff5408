// An operator that returns a pair for single items.

#include <tuple>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::inclusive_scan(q, x, x, [](auto a, auto b) { return std::tuple(a, b); });
#else
  up::inclusive_scan(q, x, x, [](auto a, auto b) { return a + b; });
#endif
}
