// A scan with the operator that only a reduce takes.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& x) {
#ifdef MISTAKE
  up::inclusive_scan(q, x, x, up::exact_sum);
#else
  up::inclusive_scan(q, x, x, up::plus);
#endif
}
