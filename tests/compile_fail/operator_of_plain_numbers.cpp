// An operator whose parameters are not `auto`.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::inclusive_scan(q, x, x, [](int a, int b) { return a + b; });
#else
  up::inclusive_scan(q, x, x, [](auto a, auto b) { return a + b; });
#endif
}
