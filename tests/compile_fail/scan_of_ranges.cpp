// A scan of ranges, which may overlap.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::inclusive_scan(q, up::by_ranges(x, x, x), up::discard);
#else
  up::inclusive_scan(q, up::by_offsets(x, x), up::discard);
#endif
}
