// Times one scan on the CPU through C++, C and Fortran: on the same memory, taking turns, and checking the bits.

#include <fmt/core.h>
#include <upsweep/upsweep.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <upsweep/cpu.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

extern "C" upsweep_status scan_in_c(upsweep_queue* queue, const float* in, float* out, std::size_t count);
extern "C" upsweep_status scan_in_fortran(upsweep_queue* queue, const float* in, float* out, std::size_t count);

namespace {

struct Contender {
  const char* name;
  std::function<void()> scan;
};

void check(upsweep_status status) {
  if (status != UPSWEEP_OK) throw std::runtime_error(upsweep_last_error());
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void compare(std::size_t count, std::size_t rounds) {
  const up::Queue q(up::Device("cpu"));
  const auto x = q.allocate<float>(count);
  const auto y = q.allocate<float>(count);
  const auto want = q.allocate<float>(count);
  up::map(q, up::iota(count), x, [](auto i) { return up::cast<float>(i % 1001) * 0.001F - 0.5F; });
  up::inclusive_scan(q, x, want);

  upsweep_device* device = nullptr;
  upsweep_queue* queue = nullptr;
  check(upsweep_device_by_name("cpu", &device));
  check(upsweep_queue_create(device, &queue));
  const float* const in = up::cpu::native(x).data();
  float* const out = up::cpu::native(y).data();
  const auto scan_in_cpp = [&] {
    up::inclusive_scan(q, x, y);
    q.finish();
  };
  // C++ runs twice, to show how far two equal things differ.
  const std::vector<Contender> all{{"C++", scan_in_cpp},
                                   {"C++ again", scan_in_cpp},
                                   {"C", [&] { check(scan_in_c(queue, in, out, count)); }},
                                   {"Fortran", [&] { check(scan_in_fortran(queue, in, out, count)); }}};

  for (const Contender& contender : all) {
    up::fill(q, y, 0.0F);
    contender.scan();
    if (up::reduce(q, up::bit_cast<int>(y) != up::bit_cast<int>(want)).get() != 0) {
      throw std::runtime_error(fmt::format("{} gives other bits", contender.name));
    }
  }
  std::vector<std::vector<double>> seconds(all.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < all.size(); ++turn) {
      const std::size_t who = (round + turn) % all.size();
      const auto start = std::chrono::steady_clock::now();
      all[who].scan();
      seconds[who].push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  }
  upsweep_queue_destroy(queue);

  fmt::print("{} floats on {}, medians of {} rounds, bits equal\n", count, q.device().name(), rounds);
  for (std::size_t who = 0; who < all.size(); ++who) {
    std::vector<double> ratios(rounds);
    std::ranges::transform(seconds[who], seconds[0], ratios.begin(), std::divides());
    fmt::print("{:<10}{:12.4f} ms{:8.3f} of C++'s time in the same round\n", all[who].name, 1e3 * median(seconds[who]),
               median(ratios));
  }
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Times an inclusive scan of floats on the CPU through C++, C and Fortran.");
  std::size_t count = std::size_t{1} << 28;
  std::size_t rounds = 101;
  app.add_option("--items", count, "The length of the array")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--rounds", rounds, "How often each is timed")->check(CLI::PositiveNumber)->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  try {
    compare(count, rounds);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
