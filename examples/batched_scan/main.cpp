// upsweep-batched-scan: the classic OpenCL batched scan. It takes the exclusive sum of each row of one array, at each
// power-of-two row length, and checks every item against the host.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <random>
#include <span>
#include <stdexcept>
#include <upsweep/reference.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

namespace {

using Values = std::vector<std::uint32_t>;

constexpr std::size_t kShortest = 4;
constexpr std::size_t kLongest = 262'144;

/// Scans the rows several times, and returns the median of the seconds that the device took.
double time_scan(const up::Queue& q, const up::Buffer<std::uint32_t>& x, const up::Buffer<std::uint32_t>& y,
                 std::size_t length) {
  // The first call compiles the kernel, and keeps a GPU busy while the timed ones are launched.
  std::array<up::Event, 6> ends;
  for (up::Event& end : ends) {
    up::exclusive_scan(q, up::rows(x, length), y);
    end = q.record();
  }
  std::array<double, ends.size() - 1> seconds{};
  for (std::size_t i = 0; i < seconds.size(); ++i) seconds[i] = up::elapsed(ends[i], ends[i + 1]).count();
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

bool is_right(std::span<const std::uint32_t> values, std::span<const std::uint32_t> sums, std::size_t length) {
  for (std::size_t first = 0; first < values.size(); first += length) {
    const Values want = up::reference::exclusive_scan(values.subspan(first, length));
    if (!std::ranges::equal(sums.subspan(first, length), want)) return false;
  }
  return true;
}

bool run(std::size_t count) {
  if (count == 0 || count % kLongest != 0) {
    throw std::invalid_argument(fmt::format("--count must be a positive multiple of the longest row, {}", kLongest));
  }
  const up::Queue q;
  const auto x = q.allocate<std::uint32_t>(count);
  const auto y = q.allocate<std::uint32_t>(count);
  Values values(count);
  Values sums(count);
  std::ranges::generate(values, [random = std::mt19937()]() mutable { return static_cast<std::uint32_t>(random()); });
  q.write(x, values);

  fmt::print("Exclusive sums of {} uint32 values on {} ({})\n\n", count, q.device().id(), q.device().name());
  fmt::print("{:>8} {:>10} {:>10} {:>10} {:>8}  {}\n", "length", "rows", "µs", "Gitems/s", "GB/s", "check");
  bool all_right = true;
  for (std::size_t length = kShortest; length <= kLongest; length *= 2) {
    const double seconds = time_scan(q, x, y, length);
    q.read(y, sums);
    const bool right = is_right(values, sums, length);
    all_right = all_right && right;
    const double rate = static_cast<double>(count) / seconds / 1e9;
    fmt::print("{:>8} {:>10} {:>10.1f} {:>10.2f} {:>8.1f}  {}\n", length, count / length, seconds * 1e6, rate,
               rate * 2 * sizeof(std::uint32_t), right ? "right" : "WRONG");
  }
  fmt::print("\n{}\n", all_right ? "Every sum is right." : "Some sums are WRONG.");
  return all_right;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Scans the rows of one array at each power-of-two length, on the device that UPSWEEP_BACKEND names.",
               "upsweep-batched-scan");
  std::size_t count = 26 * kLongest;
  app.add_option("--count", count, fmt::format("The number of values, a multiple of {}. Default: {}", kLongest, count))
      ->check(CLI::NonNegativeNumber)
      ->option_text("COUNT");
  CLI11_PARSE(app, argc, argv);
  return run(count) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-batched-scan: %s\n", error.what());
  return 1;
}
