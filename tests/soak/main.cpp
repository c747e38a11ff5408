// upsweep-soak: many mixed calls from several threads and queues, with every result checked.

#include <fmt/core.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstdio>
#include <future>
#include <random>
#include <span>
#include <stdexcept>

#include "calls.hpp"

namespace soak {
namespace {

constexpr std::size_t kCallsBetweenWaits = 100;

/// One thread's part. It has a queue of its own, and shares another with the rest.
class Worker {
 public:
  Worker(const up::Queue& shared, const std::vector<Case>& calls, std::size_t seed)
      : queues_{up::Queue(shared.device()), shared}, calls_(calls), random_(seed) {
    std::size_t most = 0;
    for (const Case& call : calls) most = std::max(most, call.expected.size());
    outputs_ = shared.allocate<float>(8 * most + 4 * kCallsBetweenWaits);
    found_.resize(outputs_.size());
  }

  void run(std::size_t calls) {
    for (std::size_t done = 0; done < calls;) done += run_batch(std::min(calls - done, kCallsBetweenWaits));
  }

 private:
  struct Made {
    const Case* call;
    std::size_t first;  ///< Of its results.
  };

  /// Makes up to `count` calls, as many as have room for their results, and checks them. Returns how many it made.
  std::size_t run_batch(std::size_t count) {
    const up::Queue& q = queues_.at(random_() % queues_.size());
    std::vector<Made> batch;
    std::size_t end = 0;
    while (batch.size() < count) {
      const Case& call = calls_[random_() % calls_.size()];
      const std::size_t first = (end + 3) / 4 * 4;
      if (first + call.expected.size() > outputs_.size()) break;
      batch.push_back({&call, first});
      end = first + call.expected.size();
    }
    const auto used = outputs_.slice(0, end);
    up::map(q, up::iota<float>(end), used);  // so that no earlier result passes for a new one
    for (const auto& [call, first] : batch) call->run(q, used.slice(first, call->expected.size()));
    q.read(used, std::span(found_).first(end));
    for (const auto& [call, first] : batch) {
      const auto expected = std::span(call->expected);
      if (!std::ranges::equal(expected, std::span(found_).subspan(first, expected.size())))
        throw std::runtime_error(fmt::format("a {} is wrong", call->name));
    }
    return batch.size();
  }

  std::array<up::Queue, 2> queues_;
  const std::vector<Case>& calls_;
  std::mt19937_64 random_;
  up::Buffer<float> outputs_;
  std::vector<float> found_;
};

std::size_t peak_host_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss);
}

void run(std::size_t count, std::size_t threads, std::size_t longest) {
  constexpr std::size_t kStages = 5;
  const up::Queue shared;
  const std::vector<Case> calls = make_calls(shared, longest);
  std::vector<Worker> workers;
  workers.reserve(threads);
  while (workers.size() < threads) workers.emplace_back(shared, calls, workers.size());

  const std::size_t share = (count - 1) / (kStages * threads) + 1;
  for (std::size_t stage = 1; stage <= kStages; ++stage) {
    std::vector<std::future<void>> running;
    running.reserve(threads);
    for (Worker& worker : workers) running.push_back(std::async(std::launch::async, &Worker::run, &worker, share));
    for (auto& thread : running) thread.get();
    const up::Statistics statistics = shared.device().statistics();
    fmt::print("{} calls on {} are right; {} allocations, {} KiB of scratch, {} KiB of host memory at most\n",
               stage * threads * share, shared.device().id(), statistics.allocations, statistics.scratch_bytes >> 10,
               peak_host_kibibytes());
  }
}

}  // namespace
}  // namespace soak

int main(int argc, char** argv) try {
  std::size_t calls = 1'000'000;
  std::size_t threads = 4;
  std::size_t longest = 300'000;
  CLI::App app("Checks many mixed calls on the device that UPSWEEP_BACKEND names.", "upsweep-soak");
  app.add_option("--calls", calls, "In all")->check(CLI::Range(1, 1 << 30))->capture_default_str();
  app.add_option("--threads", threads, "That make calls")->check(CLI::Range(1, 256))->capture_default_str();
  app.add_option("--longest", longest, "The most items in a call")
      ->check(CLI::Range(1, 1 << 26))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  soak::run(calls, threads, longest);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-soak: %s\n", error.what());
  return 1;
}
