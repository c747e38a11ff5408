// `if` on a traced value.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::map(q, x, x, [](auto v) {
    if (v < 0) return -v;
    return v;
  });
#else
  up::map(q, x, x, [](auto v) { return up::select(v < 0, -v, v); });
#endif
}
