// A range is borrowed that is gone at the end of the statement.

#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<float>& y) {
#ifdef MISTAKE
  const auto x = q.borrow(std::vector<float>(y.size()));
#else
  const auto x = q.upload(std::vector<float>(y.size()));
#endif
  up::map(q, x, y);
}
