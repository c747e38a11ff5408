// The flags of copy_if are given in the place of a predicate.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& x, const up::Buffer<float>& y) {
#ifdef MISTAKE
  up::copy_if(q, x, y, x > 0);
#else
  up::copy_if(q, x, x > 0, y);
#endif
}
