// A floating init for integers.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::inclusive_scan(q, x, x, up::plus, 0.5);
#else
  up::inclusive_scan(q, up::cast<float>(x), x, up::plus, 0.5F);
#endif
}
