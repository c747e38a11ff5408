// A sort of each run of equal keys.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::sort(q, up::by_key(x, x), up::discard);
#else
  up::sort(q, up::by_offsets(x, x), up::discard);
#endif
}
