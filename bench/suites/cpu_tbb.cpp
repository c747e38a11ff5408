// TBB, and the standard parallel algorithms, which libstdc++ runs on it.

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>
#include <tbb/parallel_scan.h>

#include <execution>
#include <variant>

#include "suites/cpu_loops.hpp"
#include "suites/cpu_peers.hpp"
#include "suites/cpu_std.hpp"

namespace bench {
namespace {

using Range = tbb::blocked_range<std::size_t>;

/// A smaller piece takes less time to do than to hand to another thread.
constexpr std::size_t kGrainBytes = std::size_t{64} << 10;

template <class W, class T = typename W::Item>
void run_tbb(const Loops<W>& loops, std::size_t count) {
  const Range all(0, count, kGrainBytes / sizeof(T));
  const auto add_total = [&](const Range& part, T sum) {
    return loops.kCombine(sum, loops.total(part.begin(), part.end()));
  };
  if constexpr (W::kPrimitive == Primitive::map) {
    tbb::parallel_for(all, [&](const Range& part) { loops.map(part.begin(), part.end()); });
  } else if constexpr (W::kPrimitive == Primitive::reduce) {
    *loops.out = tbb::parallel_reduce(all, loops.identity(), add_total, loops.kCombine);
  } else {
    const auto pass = [&](const Range& part, T sum, bool is_final) {
      return is_final ? loops.scan(part.begin(), part.end(), sum) : add_total(part, sum);
    };
    tbb::parallel_scan(all, loops.identity(), pass, loops.kCombine);
  }
}

}  // namespace

Contender tbb_peer(const CpuTask& job) {
  const auto bind = [&]<class W>(W) -> std::function<void()> {
    return [loops = Loops<W>(job), count = job.task.count] { run_tbb(loops, count); };
  };
  return {"tbb", Role::peer, std::visit(bind, job.task.work), "tbb"};
}

Contender parallel_std_peer(const CpuTask& job) {
  const auto bind = [&]<class W>(W) -> std::function<void()> {
    return [loops = Loops<W>(job), count = job.task.count] { run_std(loops, count, std::execution::par_unseq); };
  };
  return {"par_unseq", Role::peer, std::visit(bind, job.task.work), "tbb"};
}

}  // namespace bench
