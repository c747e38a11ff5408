// A merge of inputs whose items differ in type.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x) {
#ifdef MISTAKE
  up::merge(q, x, up::iota(4), up::discard);
#else
  up::merge(q, x, up::cast<int>(up::iota(4)), up::discard);
#endif
}
