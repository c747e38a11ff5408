// A function of <cmath> on a traced value.

#include <cmath>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& x) {
#ifdef MISTAKE
  up::map(q, x, x, [](auto v) { return std::sqrt(v); });
#else
  up::map(q, x, x, [](auto v) { return up::sqrt(v); });
#endif
}
