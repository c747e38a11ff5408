// The same slip in a lazy input, whose lambda is first called to find the type of its items.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

float call(const up::Queue& q, const up::Buffer<float>& x) {
#ifdef MISTAKE
  return up::reduce(q, up::transform(x, [](float v) { return 2 * v; })).get();
#else
  return up::reduce(q, up::transform(x, [](auto v) { return 2 * v; })).get();
#endif
}
