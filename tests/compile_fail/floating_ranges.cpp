// Floats as the stops of ranges.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& x) {
#ifdef MISTAKE
  up::reduce(q, up::by_ranges(x, up::iota(x.size()), x), up::discard);
#else
  up::reduce(q, up::by_ranges(x, up::iota(x.size()), up::cast<int>(x)), up::discard);
#endif
}
