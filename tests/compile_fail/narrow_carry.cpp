// A Carry that is narrower than the output.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x, const up::Buffer<long>& y) {
#ifdef MISTAKE
  up::inclusive_scan(q, x, y, up::plus, up::Carry<int>());
#else
  up::inclusive_scan(q, x, y, up::plus, up::Carry<long>());
#endif
}
