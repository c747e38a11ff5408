// A search for something that is neither an item nor a key.

#include <tuple>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x, const up::Buffer<int>& y) {
#ifdef MISTAKE
  up::map(q, up::lower_bound(x, up::zip(y, y)), y);
#else
  up::map(q, up::lower_bound(up::zip(x, x), up::zip(y, y)), y);
#endif
}
