// upsweep-scan-file: the running sums of a file of uint32, however much larger it is than the memory allowed.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <bit>
#include <chrono>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <mutex>
#include <string>

#include "file.hpp"
#include "pipeline.hpp"

namespace {

struct Options {
  std::string input;
  std::string output;
  std::size_t mebibytes = 256;
  std::size_t lanes = 24;
  bool compares = false;
};

/// One line on standard error, if that is a terminal.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (is_shown_) std::fputs("\r\033[K", stderr);
  }

  void add(std::size_t count) {
    const std::scoped_lock lock(mutex_);
    const std::size_t before = 100 * done_ / total_;
    done_ += count;
    if (is_shown_ && 100 * done_ / total_ != before) fmt::print(stderr, "\rScanned {}%", 100 * done_ / total_);
  }

 private:
  bool is_shown_ = isatty(STDERR_FILENO) != 0;
  std::size_t total_;
  std::size_t done_ = 0;
  std::mutex mutex_;
};

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run(const Options& options, const File* output) {
  const File input(options.input, O_RDONLY);
  const std::size_t bytes = std::filesystem::file_size(options.input);
  if (bytes % sizeof(Item) != 0) {
    throw std::invalid_argument(
        fmt::format("{} has {} bytes, which is not a whole number of uint32", options.input, bytes));
  }
  const std::size_t count = bytes / sizeof(Item);
  // Any size would give the same sums, but a power of two takes the fewest kernels.
  const std::size_t chunk = std::bit_floor((options.mebibytes << 20) / (2 * options.lanes * sizeof(Item)));
  const up::Device device;
  Pipeline pipeline(device, options.lanes, std::min(chunk, std::bit_ceil(count)));

  constexpr auto kIgnore = Pipeline::ignore;
  if (options.compares) pipeline.scan(std::min(count, 3 * chunk), kIgnore, kIgnore);  // compiles the kernels

  Item last = 0;
  const double seconds = seconds_of([&] {
    Progress progress(count);
    last = pipeline.scan(
        count,
        [&](std::size_t first, std::span<Item> items) {
          input.read(first * sizeof(Item), std::as_writable_bytes(items));
        },
        [&](std::size_t first, std::span<Item> items) {
          if (output != nullptr) output->write(first * sizeof(Item), std::as_writable_bytes(items));
          progress.add(items.size());
        });
  });
  fmt::print("{} items on {} in {:.3f} s; the last sum is {}\n", count, device.id(), seconds, last);
  if (!options.compares) return;
  const double bare = seconds_of([&] { pipeline.only_transfer(count); });
  const double unread = seconds_of([&] { pipeline.scan(count, kIgnore, kIgnore); });
  fmt::print("The transfers alone take {:.3f} s. The scan runs at {:.0f}% of their speed, or {:.0f}% with no files\n",
             bare, 100 * bare / seconds, 100 * bare / unread);
}

/// The output appears whole or not at all, and may be the input.
void run_into_file(const Options& options) {
  const std::string partial = fmt::format("{}.{}.part", options.output, getpid());
  const File output(partial, O_WRONLY | O_CREAT | O_EXCL);
  try {
    run(options, &output);
    std::filesystem::rename(partial, options.output);
  } catch (...) {
    std::filesystem::remove(partial);
    throw;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Takes the running sums, modulo 2^32, of a file of uint32, on the device that UPSWEEP_BACKEND names.",
               "upsweep-scan-file");
  Options options;
  app.add_option("input", options.input, "The items, in this machine's byte order")
      ->required()
      ->check(CLI::ExistingFile);
  app.add_option("output", options.output, "Where the sums go. Without it, only the last is printed");
  app.add_option("--memory", options.mebibytes, "MiB for items, on the host and the device together")
      ->check(CLI::Range(1, 1 << 20))
      ->capture_default_str();
  app.add_option("--lanes", options.lanes, "How many chunks are under way at once")
      ->check(CLI::Range(1, 64))
      ->capture_default_str();
  app.add_flag("--compare", options.compares, "Also time the transfers alone");
  CLI11_PARSE(app, argc, argv);
  if (options.output.empty()) {
    run(options, nullptr);
  } else if (std::filesystem::exists(options.output) && !std::filesystem::is_regular_file(options.output)) {
    throw std::invalid_argument(fmt::format("{} is not an ordinary file; name one, or give no output", options.output));
  } else {
    run_into_file(options);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-scan-file: %s\n", error.what());
  return 1;
}
