// An array is indexed with a traced value.

#include <array>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<std::array<float, 2>>& pairs, const up::Buffer<float>& x) {
#ifdef MISTAKE
  up::map(q, pairs, x, [](auto a) { return a[up::cast<int>(a[0] < 0)]; });
#else
  up::map(q, pairs, x, [](auto a) { return up::select(a[0] < 0, a[1], a[0]); });
#endif
}
