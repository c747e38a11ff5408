// One side of a select is a tuple, and the other a number.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::map(q, x, up::discard, [](auto v) { return up::select(v > 0, std::tuple(v, v), 0); });
#else
  up::map(q, x, up::discard, [](auto v) { return up::select(v > 0, std::tuple(v, v), std::tuple(0, 0)); });
#endif
}
