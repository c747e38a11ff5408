// A tour of the library: map, scan, reduce, fusion, and a scan with an operator of one's own.

#include <cstdio>
#include <tuple>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

int main() try {
  const std::vector<float> samples = {1, 2, 3, 4};
  const float gain = 2;
  const float decay = 0.5F;

  const up::Queue q;  // the device that UPSWEEP_BACKEND names, else the best one
  const up::Buffer<float> x = q.upload(samples);
  const up::Buffer<float> y = q.allocate<float>(x.size());

  up::map(q, x, y, [gain](auto v) { return gain * v + 1; });  // a new gain compiles nothing
  up::inclusive_scan(q, y, y);
  const float energy = up::reduce(q, x * x).get();  // one fused kernel; only get() waits
  up::map(q, x / up::reduce(q, x), y);              // the sum never leaves the device

  // y[i] = decay * y[i-1] + x[i]: a scan over pairs, with an operator that does not commute.
  const auto steps = up::transform(x, [decay](auto v) { return std::tuple(decay, v); });
  up::inclusive_scan(q, steps, up::zip(up::discard, y), [](auto first, auto second) {
    auto [a, b] = first;
    auto [c, d] = second;
    return std::tuple(a * c, b * c + d);
  });

  std::printf("on %s: energy %g, smoothed", q.device().id().c_str(), energy);
  for (const float value : q.download(y)) std::printf(" %g", value);
  std::printf("\n");
} catch (const up::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
