// A buffer is indexed as if it were an array on the host.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::for_each(q, x.size(), [&](auto i) { x[i] = 1; });
#else
  up::for_each(q, x.size(), [&](auto i) { up::store(x, i, 1); });
#endif
}
