// `make` of a struct that is not registered.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

struct Point {
  float x;
  float y;
};
#ifndef MISTAKE
UPSWEEP_STRUCT(Point, x, y);
#endif

void call(const up::Queue& q, const up::Buffer<float>& x, const up::Buffer<float>& y) {
  up::map(q, x, up::zip(x, y), [](auto v) { return up::make<Point>(v, v); });
}
