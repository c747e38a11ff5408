// upsweep-bench-first-call: times the first call of a scan in a new process, with an empty disk cache and a full one.

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>
#include <tuple>
#include <upsweep/reference.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace {

namespace up = upsweep;
using Clock = std::chrono::steady_clock;

constexpr auto kRow = "{:<8} {:<5} {:<7} {:>11.1f} {:>13.2f} {:>14.2f} {:>8}\n";

struct Options {
  std::string device;
  std::size_t items = std::size_t{1} << 20;
  int repeats = 3;
};

/// A new, private folder for Upsweep's cache, and for those that drivers and their compilers keep.
class Caches {
 public:
  Caches() {
    if (mkdtemp(folder_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot create " + folder_);
  }
  Caches(const Caches&) = delete;
  Caches& operator=(const Caches&) = delete;
  ~Caches() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  void use() const {
    for (const char* name : {"UPSWEEP_CACHE_DIR", "CUDA_CACHE_PATH", "AMD_COMGR_CACHE_DIR", "POCL_CACHE_DIR",
                             "MESA_SHADER_CACHE_DIR", "XDG_CACHE_HOME"}) {
      const std::filesystem::path path = std::filesystem::path(folder_) / name;
      std::filesystem::create_directory(path);
      setenv(name, path.c_str(), 1);
    }
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "upsweep-bench-XXXXXX";
};

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// The sum is the process's first kernel, and so also pays for starting the compiler.
void time_scans(const Options& options, bool is_warm) {
  // Small whole numbers, whose sums are exact on every device.
  std::vector<float> items(options.items);
  std::ranges::generate(items, [bits = std::minstd_rand()]() mutable { return static_cast<float>(bits() % 3) - 1; });

  const Clock::time_point start = Clock::now();
  const up::Queue q(options.device.empty() ? up::Device() : up::Device(options.device));
  const up::Buffer<float> x = q.upload(items);
  const up::Buffer<float> y = q.upload(items);
  q.finish();
  const double start_up = milliseconds_since(start);

  const auto time = [&](const char* name, const std::function<void()>& scan, const std::vector<float>& right) {
    const auto time_call = [&] {
      const Clock::time_point called = Clock::now();
      scan();
      q.finish();
      return milliseconds_since(called);
    };
    const std::size_t before = q.device().statistics().compiled;
    const double first = time_call();
    const std::size_t compiled = q.device().statistics().compiled - before;
    if (q.download(y) != right) throw std::runtime_error(fmt::format("the {} scan is wrong", name));
    // The CPU's interpreter keeps nothing on disk.
    if (!q.device().id().starts_with("cpu") && is_warm != (compiled == 0)) {
      throw std::runtime_error(
          fmt::format("the {} scan compiled {} kernels with a {} cache", name, compiled, is_warm ? "full" : "new"));
    }
    fmt::print(kRow, q.device().id(), is_warm ? "warm" : "cold", name, start_up, first, time_call(), compiled);
  };

  time("sum", [&] { up::inclusive_scan(q, x, y); }, up::reference::inclusive_scan(items));

  const auto step = [](auto v) { return std::tuple(v, v + 1); };
  const auto compose = [](auto first, auto second) {
    auto [a, b] = first;
    auto [c, d] = second;
    return std::tuple(a * c, b * c + d);
  };
  std::vector<float> recurrence(items.size());
  std::ranges::transform(items, recurrence.begin(), [last = 0.0F](float v) mutable { return last = last * v + v + 1; });
  time("affine", [&] { up::inclusive_scan(q, up::transform(x, step), up::zip(up::discard, y), compose); }, recurrence);

  const auto log_add = [](auto a, auto b) { return up::max(a, b) + up::log1p(up::exp(-up::abs(a - b))); };
  time("heavy", [&] { up::inclusive_scan(q, x, y, log_add); }, up::reference::inclusive_scan(items, log_add));
}

int complain(const std::exception& error) {
  std::fprintf(stderr, "upsweep-bench-first-call: %s\n", error.what());
  return 1;
}

/// This process never calls the library, so each child starts it afresh.
bool succeeds_in_child(const std::function<void()>& work) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    try {
      work();
    } catch (const std::exception& error) {
      std::exit(complain(error));
    }
    std::exit(0);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || !WIFEXITED(status)) throw std::runtime_error("a timed process crashed");
  return WEXITSTATUS(status) == 0;
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app("Times the first call of a scan in a new process, with an empty disk cache and a full one.",
               "upsweep-bench-first-call");
  app.add_option("--device", options.device, "A device, such as cuda or opencl:1. Default: UPSWEEP_BACKEND's");
  app.add_option("--items", options.items, "Floats in each scan. Default: 1048576")
      ->check(CLI::Range(1, 1 << 30))
      ->option_text("COUNT");
  app.add_option("--repeats", options.repeats, "Pairs of a cold process and a warm one. Default: 3")
      ->check(CLI::Range(1, 1000))
      ->option_text("COUNT");
  CLI11_PARSE(app, argc, argv);

  fmt::print("Start-up opens the device and uploads. A call is timed until its result is ready.\n\n");
  fmt::print("device   cache scan    start-up ms first call ms second call ms compiled\n");
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    const Caches caches;
    caches.use();
    for (const bool is_warm : {false, true}) {
      if (!succeeds_in_child([&] { time_scans(options, is_warm); })) return 1;
    }
  }
  fmt::print("\nEvery result is right.\n");
  return 0;
} catch (const std::exception& error) {
  return complain(error);
}
