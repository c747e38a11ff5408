// Floats as the indices of bins.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& x, const up::Buffer<int>& counts) {
#ifdef MISTAKE
  up::histogram(q, x, counts);
#else
  up::histogram(q, up::cast<int>(x), counts);
#endif
}
