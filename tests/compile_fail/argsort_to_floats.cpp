// Positions, in a buffer that would round them.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::argsort(q, x, q.allocate<float>(x.size()));
#else
  up::argsort(q, x, q.allocate<int>(x.size()));
#endif
}
