#include <chrono>
#include <cstring>

#include "host.hpp"
#include "suites/cpu_peers.hpp"
#include "suites/suites.hpp"

namespace bench {
namespace {

/// On a large input, one thread is no rival to many. It can be to a few, whose scan reads the input twice.
bool one_thread_competes(const Task& task) {
  return task.input_bytes() <= std::size_t{16} << 20 || host_threads() <= 4;
}

// Those that share a pool of threads are neighbours, as each change of pool costs a wait.
std::vector<Contender> whole_array_peers(const CpuTask& job) {
  std::vector<Contender> peers;
  if (one_thread_competes(job.task)) peers = {serial_std_peer(job), serial_peer(job)};
#ifdef BENCH_HAS_TBB
  peers.push_back(tbb_peer(job));
  peers.push_back(parallel_std_peer(job));
#endif
  peers.push_back(openmp_peer(job));
  return peers;
}

std::vector<Contender> peers_for(const CpuTask& job) {
  if (job.task.is_ordering()) return ordering_peers(job);
  if (job.task.is_grouping()) return grouping_peers(job);
  if (job.task.is_polynomial()) {
    if (!one_thread_competes(job.task)) return {openmp_polynomial_peer(job)};
    return {serial_polynomial_peer(job), openmp_polynomial_peer(job)};
  }
  if (job.task.has_algorithm()) return {};
  return job.task.cut == Cut::none ? whole_array_peers(job) : segment_peers(job);
}

class CpuSuite final : public Suite {
 public:
  explicit CpuSuite(std::size_t bytes) : out_(bytes) {}

  void load(const Task& /*task*/, std::span<const std::byte> input) override { in_ = input; }

  std::vector<Contender> contenders(const Task& task) override {
    const CpuTask job{task, in_.data(), out_.bytes().data()};
    std::vector<Contender> contenders = peers_for(job);
    contenders.push_back(streaming_copy(job));
    return contenders;
  }

  double time(const std::function<void()>& calls) override {
    const auto start = std::chrono::steady_clock::now();
    calls();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void collect(const std::function<void()>& call, std::size_t first, std::span<std::byte> result) override {
    std::byte* const out = out_.bytes().data() + first;
    for_each_block(result.size(),
                   [&](std::size_t begin, std::size_t end) { std::memset(out + begin, 0xff, end - begin); });
    call();
    for_each_block(result.size(),
                   [&](std::size_t begin, std::size_t end) { std::memcpy(&result[begin], out + begin, end - begin); });
  }

 private:
  std::span<const std::byte> in_;
  HostArray out_;
};

}  // namespace

std::unique_ptr<Suite> make_cpu_suite(std::size_t bytes) { return std::make_unique<CpuSuite>(bytes); }

}  // namespace bench
