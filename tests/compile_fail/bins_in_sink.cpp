// A reduce by index with no number of bins.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x, const up::Buffer<int>& y) {
#ifdef MISTAKE
  up::reduce(q, up::by_index(x, x), up::discard);
#else
  up::reduce(q, up::by_index(x, x), y);
#endif
}
