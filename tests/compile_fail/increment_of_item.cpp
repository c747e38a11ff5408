// A histogram is written as it would be on the host.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::for_each(q, 9, [&](auto i) { x[i / 2U]++; });
#else
  up::for_each(q, 9, [&](auto i) { up::atomic_add(x, i / 2U, 1); });
#endif
}
