// A histogram with no number of bins.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x, const up::Buffer<int>& counts) {
#ifdef MISTAKE
  up::histogram(q, x, up::discard);
#else
  up::histogram(q, x, counts);
#endif
}
