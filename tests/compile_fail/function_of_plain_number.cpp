// A lambda that takes `float`.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& x) {
#ifdef MISTAKE
  up::map(q, x, x, [](float v) { return 2 * v; });
#else
  up::map(q, x, x, [](auto v) { return 2 * v; });
#endif
}
