// A buffer of a struct that is not registered.

#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

struct Point {
  float x;
  float y;
};
#ifndef MISTAKE
UPSWEEP_STRUCT(Point, x, y);
#endif

void call(const up::Queue& q, const std::vector<Point>& points, const up::Buffer<float>& x) {
  up::map(q, q.upload(points), x, [](auto p) { return p.x; });
}
