// An argmax of items that do not lie together.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::argmax(q, up::group_by(x, x), up::discard);
#else
  up::reduce(q, up::group_by(up::zip(x, up::iota(x.size())), x), up::discard, up::max);
#endif
}
