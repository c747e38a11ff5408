// The same slip in a reduce, which has overloads of its own.

#include <tuple>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  std::ignore = up::reduce(q, x, 0);
#else
  std::ignore = up::reduce(q, x, up::plus, 0);
#endif
}
