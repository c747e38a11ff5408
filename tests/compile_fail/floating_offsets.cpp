// Floats as the offsets of a lazy input.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& x) {
#ifdef MISTAKE
  up::map(q, up::segment_index(x, 9), up::discard);
#else
  up::map(q, up::segment_index(up::cast<int>(x), 9), up::discard);
#endif
}
