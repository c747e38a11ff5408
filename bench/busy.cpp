// upsweep-bench-busy: times a scan on the CPU while other threads want its cores, beside the same scan on one thread.

#include <fmt/core.h>
#include <omp.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <stop_token>
#include <thread>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace {

namespace up = upsweep;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Host {
  const char* name;
  int spinners_per_two_cores;
  bool has_regions;
};

constexpr std::array<Host, 5> kHosts = {{{"quiet", 0, false},
                                         {"half of the cores busy", 1, false},
                                         {"every core busy", 2, false},
                                         {"every core busy twice over", 4, false},
                                         {"after each OpenMP region", 0, true}}};
constexpr std::array kSizesLog2 = {18, 20, 23, 26};

/// It is a mean, as a median would hide the stalls.
double mean_microseconds(const up::Queue& q, const up::Buffer<float>& x, const up::Buffer<float>& y, const Host& host) {
  int calls = 0;
  const Clock::time_point start = Clock::now();
  for (; calls < 5 || Clock::now() < start + 150ms; ++calls) {
    if (host.has_regions) {
#pragma omp parallel num_threads(omp_get_num_procs())
      for (const Clock::time_point end = Clock::now() + 10us; Clock::now() < end;) continue;
    }
    up::inclusive_scan(q, x, y);
  }
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count() / calls;
}

}  // namespace

int main() {
  const up::Queue q(up::Device("cpu"));
  const auto x = q.allocate<float>(std::size_t{1} << kSizesLog2.back());
  const auto y = q.allocate<float>(x.size());
  up::fill(q, x, 0.5F);
  up::inclusive_scan(q, x, y);

  const int threads = omp_get_max_threads();
  fmt::print("A scan of float on {}: mean µs, and its speed over that of one thread\n{:28}", q.device().name(), "");
  for (const int log2 : kSizesLog2) fmt::print("{:>15}{}", "2^", log2);
  for (const Host& host : kHosts) {
    std::vector<std::jthread> spinners(static_cast<std::size_t>(host.spinners_per_two_cores * omp_get_num_procs() / 2));
    for (std::jthread& spinner : spinners) {
      spinner = std::jthread([](const std::stop_token& stop) {
        while (!stop.stop_requested()) continue;
      });
    }
    fmt::print("\n{:28}", host.name);
    for (const int log2 : kSizesLog2) {
      const auto time_with = [&](int count) {
        omp_set_num_threads(count);
        return mean_microseconds(q, x.slice(0, std::size_t{1} << log2), y.slice(0, std::size_t{1} << log2), host);
      };
      const double alone = time_with(1);
      const double together = time_with(threads);
      fmt::print("{:10.0f}{:6.1f}x", together, alone / together);
    }
  }
  fmt::print("\n");
}
