// An exact sum that goes on in a later call.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& x, up::Carry<float>& carry) {
#ifdef MISTAKE
  up::reduce(q, x, up::discard, up::exact_sum, carry);
#else
  up::reduce(q, x, up::discard, up::plus, carry);
#endif
}
