// `fill` of an output that has no size.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::fill(q, up::sink([&](auto i, auto v) { up::store(x, i, v); }), 0);
#else
  up::fill(q, x, 0);
#endif
}
