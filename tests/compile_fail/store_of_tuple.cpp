// A tuple is stored in a buffer of numbers.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::for_each(q, x.size(), [&](auto i) { up::store(x, i, std::tuple(i, i)); });
#else
  up::for_each(q, x.size(), [&](auto i) { up::store(x, i, i); });
#endif
}
