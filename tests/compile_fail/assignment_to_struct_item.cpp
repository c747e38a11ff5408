// A buffer of structs is indexed as if it were an array on the host.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

struct Point {
  float x;
  float y;
};
UPSWEEP_STRUCT(Point, x, y);

void call(const up::Queue& q, const up::Buffer<Point>& points) {
#ifdef MISTAKE
  up::for_each(q, points.size(), [&](auto i) { points[i] = points[0]; });
#else
  up::for_each(q, points.size(), [&](auto i) { up::store(points, i, points[0]); });
#endif
}
