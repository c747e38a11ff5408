// An operator that returns one value for pairs.

#include <tuple>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<int>& x, const up::Buffer<int>& y) {
  up::inclusive_scan(q, up::zip(x, y), up::zip(x, y), [](auto a, auto b) {
#ifdef MISTAKE
    return std::get<0>(a) + std::get<0>(b);
#else
    return std::tuple(std::get<0>(a) + std::get<0>(b), std::get<1>(b));
#endif
  });
}
