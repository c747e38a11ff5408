// A comparison of two items, where a key function goes.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::sort(q, x, x, [](auto a, auto b) { return a < b; });
#else
  up::sort(q, x, x, up::compare([](auto a, auto b) { return a < b; }));
#endif
}
