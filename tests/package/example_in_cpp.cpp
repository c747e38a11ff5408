// What examples/c and examples/fortran compute, in C++. They must print the same.

#include <bit>
#include <cinttypes>
#include <cstdio>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

namespace {

void show(const char* label, const std::vector<float>& items) {
  std::int64_t checksum = 0;
  for (const float item : items) checksum += std::bit_cast<std::int32_t>(item);
  std::printf("%s %.2f, checksum %" PRId64 "\n", label, items.back(), checksum);
}

}  // namespace

int main() {
  const up::Queue q;
  const auto x = q.allocate<float>(1000000);
  const auto y = q.allocate<float>(x.size());
  up::map(q, up::cast<float>(up::iota(x.size()) % 777), x, [](auto v) { return 0.01F * v + up::sin(v); });
  show("total", {up::reduce(q, x).get()});
  up::inclusive_scan(q, x, y);
  show("running sum", q.download(y));
  up::exclusive_scan(q, up::rows(x, 1000), y, up::max, 1);
  show("peak so far in its row", q.download(y));
  up::sort(q, x, y);
  show("greatest", q.download(y));
}
