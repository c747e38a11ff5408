// A lambda that returns a struct that is not registered, built with braces.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

struct Point {
  float x;
  float y;
};

#ifdef MISTAKE
constexpr auto kOnDiagonal = [](auto v) { return Point{v, v}; };
#else
UPSWEEP_STRUCT(Point, x, y);
constexpr auto kOnDiagonal = [](auto v) { return up::make<Point>(v, v); };
#endif

Point call(const up::Queue& q, const up::Buffer<float>& x) {
  return up::reduce(q, up::transform(x, kOnDiagonal)).get();
}
