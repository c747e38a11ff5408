// The loops that one would write for bins.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "suites/cpu_peers.hpp"
#include "suites/cpu_shares.hpp"

namespace bench {
namespace {

using Indices = std::span<const std::int32_t>;

void count_into(std::uint32_t* counts, std::size_t bins, Indices indices) {
  std::fill_n(counts, bins, 0);
  for (const std::int32_t index : indices) ++counts[index];
}

Contender private_bins(Indices indices, std::size_t bins, std::uint32_t* out) {
  const Shares shares{indices.size()};
  const std::size_t stride = bins + kCacheLine;
  const auto scratch = std::make_shared<std::vector<std::uint32_t>>(shares.parts * stride);
  const auto call = [=] {
    std::uint32_t* const counts = scratch->data();
#pragma omp parallel
    {
#pragma omp for schedule(static)
      for (std::size_t part = 0; part < shares.parts; ++part) {
        const std::size_t begin = shares.start(part);
        count_into(counts + part * stride, bins, indices.subspan(begin, shares.start(part + 1) - begin));
      }
#pragma omp for schedule(static) nowait
      for (std::size_t bin = 0; bin < bins; ++bin) {
        std::uint32_t count = 0;
        for (std::size_t part = 0; part < shares.parts; ++part) count += counts[part * stride + bin];
        out[bin] = count;
      }
    }
  };
  return {"openmp", Role::peer, call, "openmp"};
}

template <class T>
void add_into(T* sums, const T* in, const Task& task) {
  const Indices indices = task.grouping.indices;
  const std::size_t width = task.width;
  std::fill_n(sums, task.output_count(), T{0});
  if (width == 0) {
    for (std::size_t i = 0; i < indices.size(); ++i) sums[indices[i]] += in[i];
    return;
  }
  for (std::size_t row = 0; row < indices.size(); ++row) {
    T* const bin = sums + static_cast<std::size_t>(indices[row]) * width;
    for (std::size_t column = 0; column < width; ++column) bin[column] += in[row * width + column];
  }
}

}  // namespace

std::vector<Contender> grouping_peers(const CpuTask& job) {
  const Grouping& grouping = job.task.grouping;
  if (grouping.fold == Fold::count) {
    auto* const out = reinterpret_cast<std::uint32_t*>(job.out);
    return {{"serial", Role::peer, [=] { count_into(out, grouping.bins, grouping.indices); }},
            private_bins(grouping.indices, grouping.bins, out)};
  }
  if (!job.task.adds_into_bins()) return {};
  return {job.task.visit_grouped_item([&]<class T>(T) {
    return Contender{"serial", Role::peer,
                     [job] { add_into(reinterpret_cast<T*>(job.out), reinterpret_cast<const T*>(job.in), job.task); }};
  })};
}

}  // namespace bench
