// `top_k` to an output that does not say what k is.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::top_k(q, x, up::discard);
#else
  up::top_k(q, x, q.allocate<int>(1));
#endif
}
