// A sum of integers is taken as a Scalar of their own type.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  const up::Scalar<int> sum = up::reduce(q, x);
#else
  const up::Scalar<std::int64_t> sum = up::reduce(q, x);
#endif
}
