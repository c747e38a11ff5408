// A number in the operator's place, as Thrust takes it.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::exclusive_scan(q, x, x, 0);
#else
  up::exclusive_scan(q, x, x, up::plus, 0);
#endif
}
