// The sorts, selections and searches that one would write. Each must leave its input whole, as Upsweep does, so one
// that works in place copies it first.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <numeric>
#include <parallel/algorithm>
#include <utility>
#include <vector>

#ifdef BENCH_HAS_VQSORT
#include <hwy/contrib/sort/vqsort.h>
#endif

#include "suites/cpu_peers.hpp"
#include "suites/cpu_shares.hpp"

namespace bench {
namespace {

using Key = std::uint32_t;

Contender alone(std::function<void()> call) { return {"std", Role::peer, std::move(call)}; }

/// `call` returns the end of what it keeps.
Contender keeping(const Key* out, const std::function<Key*()>& call, Leeway leeway = Leeway::none) {
  const auto end = std::make_shared<const Key*>(out);
  Contender peer = alone([=] { *end = call(); });
  peer.returned = [=] { return static_cast<std::size_t>(*end - out); };
  peer.leeway = leeway;
  return peer;
}

/// On one thread, this is std::sort.
Contender gnu_sort(const Key* in, Key* out, std::size_t count) {
  return in_team("gnu-parallel", [=] {
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < count; ++i) out[i] = in[i];
    __gnu_parallel::sort(out, out + count);
  });
}

std::vector<Contender> whole_sorts(const CpuTask& job) {
  const std::size_t count = job.task.count;
  std::vector<Contender> peers;
#ifdef BENCH_HAS_VQSORT
  peers.push_back({"vqsort", Role::peer, job.task.ordering.visit_key([&]<class T>(T) -> std::function<void()> {
                     return [job, count, sorter = std::make_shared<hwy::Sorter>()] {
                       T* const out = reinterpret_cast<T*>(job.out);
                       std::copy_n(reinterpret_cast<const T*>(job.in), count, out);
                       (*sorter)(out, count, hwy::SortAscending());
                     };
                   })});
#endif
  // On one thread it would be no rival to vqsort, and would take most of the run.
  const bool is_word = job.task.ordering.visit_key([]<class T>(T) { return std::is_same_v<T, Key>; });
  if (is_word && (peers.empty() || thread_count() > 1)) {
    peers.push_back(gnu_sort(reinterpret_cast<const Key*>(job.in), reinterpret_cast<Key*>(job.out), count));
  }
  return peers;
}

/// Zips, sorts stably and unzips. `keys` is null for an argsort. On one thread, this is std::stable_sort.
Contender gnu_pairs(const Key* in, Key* keys, Key* positions, std::size_t count) {
  struct Pair {
    Key key;
    Key position;
  };
  return in_team("gnu-parallel", [=, scratch = std::make_shared<std::vector<Pair>>(count)] {
    Pair* const pairs = scratch->data();
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < count; ++i) pairs[i] = {in[i], static_cast<Key>(i)};
    __gnu_parallel::stable_sort(pairs, pairs + count, [](Pair a, Pair b) { return a.key < b.key; });
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < count; ++i) {
      if (keys) keys[i] = pairs[i].key;
      positions[i] = pairs[i].position;
    }
  });
}

Contender sort_each_segment(const Task& task, const Key* in, Key* out) {
  const std::size_t segments = task.segments();
  const std::size_t share = std::max<std::size_t>(segments / (64 * thread_count()), 1);
  return in_team("openmp-std", [=, offsets = task.offsets<Key>()] {
#pragma omp parallel for schedule(dynamic, share)
    for (std::size_t s = 0; s < segments; ++s) {
      std::sort(out + offsets[s], std::copy(in + offsets[s], in + offsets[s + 1], out + offsets[s]));
    }
  });
}

Contender top_of_each_row(const Task& task, const float* in, float* best, Key* where) {
  return in_team("openmp-std", [=, rows = task.segments(), width = task.width] {
#pragma omp parallel
    {
      std::vector<Key> columns(width);
#pragma omp for schedule(static)
      for (std::size_t r = 0; r < rows; ++r) {
        const float* const row = in + r * width;
        std::iota(columns.begin(), columns.end(), Key{0});
        std::partial_sort(columns.begin(), columns.begin() + kTopLogits, columns.end(),
                          [row](Key a, Key b) { return row[a] > row[b] || (row[a] == row[b] && a < b); });
        for (std::size_t i = 0; i < kTopLogits; ++i) {
          best[r * kTopLogits + i] = row[columns[i]];
          where[r * kTopLogits + i] = columns[i];
        }
      }
    }
  });
}

Contender median_of_copy(const Key* in, Key* out, std::size_t count) {
  return alone([=, scratch = std::make_shared<std::vector<Key>>(count)] {
    Key* const keys = scratch->data();
    std::nth_element(keys, keys + count / 2, std::copy_n(in, count, keys));
    *out = keys[count / 2];
  });
}

Contender bound_each(const Key* sorted, const Key* queries, Key* out, std::size_t count) {
  return in_team("openmp-std", [=] {
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = static_cast<Key>(std::lower_bound(sorted, sorted + count, queries[i]) - sorted);
    }
  });
}

}  // namespace

std::vector<Contender> ordering_peers(const CpuTask& job) {
  const Task& task = job.task;
  const auto* const in = reinterpret_cast<const Key*>(job.in);
  const Key* const middle = in + task.count / 2;
  const Key* const end = in + task.count;
  auto* const out = reinterpret_cast<Key*>(job.out);
  switch (task.ordering.job) {
    case Job::compare:
      return {gnu_sort(in, out, task.count)};
    case Job::pairs:
      return {gnu_pairs(in, out, out + task.count, task.count)};
    case Job::argsort:
      return {gnu_pairs(in, nullptr, out, task.count)};
    case Job::merge:
      return {alone([=] { std::merge(in, middle, middle, end, out); })};
    case Job::partition: {
      const std::reverse_iterator rest(out + task.count);
      return {
          keeping(out, [=] { return std::partition_copy(in, end, out, rest, IsOdd{}).first; }, Leeway::reversed_rest)};
    }
    case Job::top_k:
      return {alone([=] { std::partial_sort_copy(in, end, out, out + kTopKeys, std::greater{}); })};
    case Job::top_k_of_rows:
      return {top_of_each_row(task, reinterpret_cast<const float*>(job.in), reinterpret_cast<float*>(job.out),
                              out + task.output_count())};
    case Job::nth_element:
      return {median_of_copy(in, out, task.count)};
    case Job::unique:
      return {keeping(out, [=] { return std::unique_copy(in, end, out); })};
    case Job::lower_bound:
      return {bound_each(in, middle, out, task.count / 2)};
    case Job::set_intersection:
      return {keeping(out, [=] { return std::set_intersection(in, middle, middle, end, out); })};
    default:
      return task.cut == Cut::none ? whole_sorts(job) : std::vector{sort_each_segment(task, in, out)};
  }
}

}  // namespace bench
