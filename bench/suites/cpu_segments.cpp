// The OpenMP loops that one would write for segments. "openmp" is always the plain one, which shares out the segments.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "suites/cpu_loops.hpp"
#include "suites/cpu_peers.hpp"
#include "suites/cpu_shares.hpp"

namespace bench {
namespace {

using Sums = Loops<Scan<float>>;

/// The map of a segment.
struct Subtract {
  const float* x;
  float* y;

  void operator()(std::size_t segment, std::size_t begin, std::size_t end) const {
    const float value = x[segment];
    for (std::size_t i = begin; i < end; ++i) y[i] = x[i] - value;
  }
};

/// Calls `f(row, begin, end)` for each row.
template <class F>
Contender over_rows(const char* name, const Task& task, F f) {
  return in_team(name, [f, rows = task.segments(), length = task.width] {
#pragma omp parallel for schedule(static) firstprivate(f)
    for (std::size_t row = 0; row < rows; ++row) f(row, row * length, (row + 1) * length);
  });
}

std::vector<Contender> row_peers(const Task& task, Sums loops) {
  const float* const x = loops.in;
  float* const y = loops.out;
  if (task.primitive() == Primitive::map) return {over_rows("openmp", task, Subtract{x, y})};
  if (task.primitive() == Primitive::reduce) {
    const auto plain = [=](auto row, auto begin, auto end) { y[row] = std::accumulate(x + begin, x + end, 0.0F); };
    const auto simd = [=](auto row, auto begin, auto end) { y[row] = loops.total(begin, end); };
    return {over_rows("openmp", task, plain), over_rows("openmp-simd", task, simd)};
  }
  const auto plain = [=](auto /*row*/, auto begin, auto end) { std::partial_sum(x + begin, x + end, y + begin); };
  const auto simd = [=](auto /*row*/, auto begin, auto end) { loops.scan(begin, end, 0); };
  return {over_rows("openmp", task, plain), over_rows("openmp-simd", task, simd)};
}

/// Goes down columns side by side, as one column at a time would waste most of each cache line.
struct Matrix {
  const float* in;
  float* out;
  std::size_t width;

  /// Adds rows `top` to `bottom` into `sums`, which are those of the columns from `left` on.
  template <bool Scans>
  void sweep(std::size_t top, std::size_t bottom, std::size_t left, std::vector<float>& sums) const {
    float* const sum = sums.data();
    const std::size_t columns = sums.size();
    for (std::size_t row = top; row < bottom; ++row) {
      const std::size_t first = row * width + left;
#pragma omp simd
      for (std::size_t i = 0; i < columns; ++i) {
        sum[i] += in[first + i];
        if constexpr (Scans) out[first + i] = sum[i];
      }
    }
  }
};

/// Each thread takes a strip of columns.
template <bool Scans>
void sum_in_strips(const Matrix& matrix, std::size_t height, const Shares& strips) {
#pragma omp parallel for schedule(static)
  for (std::size_t part = 0; part < strips.parts; ++part) {
    const std::size_t left = strips.start(part);
    std::vector<float> sums(strips.start(part + 1) - left);
    if (!sums.empty()) matrix.sweep<Scans>(0, height, left, sums);
    if constexpr (!Scans) std::ranges::copy(sums, matrix.out + left);
  }
}

/// Each thread takes a band of rows, which gives all of them work in a narrow matrix. A scan reads its input twice.
template <bool Scans>
void sum_in_bands(const Matrix& matrix, const Shares& bands) {
  std::vector<std::vector<float>> totals(bands.parts);
  const auto prefix = [&](std::size_t parts) {
    std::vector<float> sums(matrix.width);
    for (std::size_t part = 0; part < parts; ++part)
      std::ranges::transform(sums, totals[part], sums.begin(), std::plus{});
    return sums;
  };
#pragma omp parallel for schedule(static)
  for (std::size_t part = 0; part < bands.parts; ++part) {
    totals[part].resize(matrix.width);
    matrix.sweep<false>(bands.start(part), bands.start(part + 1), 0, totals[part]);
  }
  if constexpr (Scans) {
#pragma omp parallel for schedule(static)
    for (std::size_t part = 0; part < bands.parts; ++part) {
      std::vector<float> sums = prefix(part);
      matrix.sweep<true>(bands.start(part), bands.start(part + 1), 0, sums);
    }
  } else {
    std::ranges::copy(prefix(bands.parts), matrix.out);
  }
}

template <bool Scans>
std::vector<Contender> column_peers(const Task& task, Sums loops) {
  const Matrix matrix{loops.in, loops.out, task.width};
  const std::size_t height = task.count / task.width;
  return {in_team("openmp", [=, strips = Shares{task.width}] { sum_in_strips<Scans>(matrix, height, strips); }),
          in_team("openmp-bands", [=, bands = Shares{height}] { sum_in_bands<Scans>(matrix, bands); })};
}

/// Calls `f(segment, begin, end)` for each segment. Threads draw about as many items at a time, whatever the lengths.
template <class F>
Contender over_offsets(const Task& task, F f) {
  const std::size_t segments = task.segments();
  const std::size_t share = (std::size_t{1} << 16) * segments / task.count + 1;
  return in_team("openmp", [f, segments, share, starts = task.offsets<std::uint32_t>()] {
    const std::uint32_t* const offsets = starts.data();
#pragma omp parallel for schedule(dynamic, share) firstprivate(f)
    for (std::size_t s = 0; s < segments; ++s) f(s, offsets[s], offsets[s + 1]);
  });
}

Contender offsets_peer(const Task& task, Sums loops) {
  const float* const x = loops.in;
  float* const y = loops.out;
  if (task.primitive() == Primitive::map) return over_offsets(task, Subtract{x, y});
  if (task.primitive() == Primitive::reduce)
    return over_offsets(task, [=](auto s, auto begin, auto end) { y[s] = std::accumulate(x + begin, x + end, 0.0F); });
  return over_offsets(task, [=](auto /*s*/, auto begin, auto end) { std::partial_sum(x + begin, x + end, y + begin); });
}

/// Each thread takes the runs that start in its share of the items.
struct Runs {
  const std::int32_t* keys;
  Shares shares;

  [[nodiscard]] std::size_t start(std::size_t part) const {
    std::size_t i = shares.start(part);
    while (i > 0 && i < shares.count && keys[i] == keys[i - 1]) ++i;
    return i;
  }

  void scan(const float* x, float* y) const {
#pragma omp parallel for schedule(static)
    for (std::size_t part = 0; part < shares.parts; ++part) {
      const std::size_t end = start(part + 1);
      for (std::size_t i = start(part); i < end;) {
        float sum = 0;
        for (const std::int32_t key = keys[i]; i < end && keys[i] == key; ++i) y[i] = sum += x[i];
      }
    }
  }

  /// Returns the number of runs. A first pass counts them, to learn where each thread writes.
  std::size_t reduce(const float* x, float* y, std::int32_t* run_keys) const {
    std::vector<std::size_t> before(shares.parts + 1);
#pragma omp parallel for schedule(static)
    for (std::size_t part = 0; part < shares.parts; ++part) {
      const std::size_t begin = start(part);
      const std::size_t end = start(part + 1);
      std::size_t runs = begin < end ? 1 : 0;
      for (std::size_t i = begin + 1; i < end; ++i) runs += keys[i] != keys[i - 1] ? 1U : 0U;
      before[part + 1] = runs;
    }
    std::partial_sum(before.begin(), before.end(), before.begin());
#pragma omp parallel for schedule(static)
    for (std::size_t part = 0; part < shares.parts; ++part) {
      const std::size_t end = start(part + 1);
      for (std::size_t i = start(part), run = before[part]; i < end; ++run) {
        float sum = 0;
        for (const std::int32_t key = run_keys[run] = keys[i]; i < end && keys[i] == key; ++i) sum += x[i];
        y[run] = sum;
      }
    }
    return before.back();
  }
};

Contender keys_peer(const Task& task, Sums loops) {
  const Runs runs{task.ragged.keys.data(), Shares{task.count}};
  if (!task.writes_keys()) return in_team("openmp", [=] { runs.scan(loops.in, loops.out); });

  const auto keys = std::make_shared<std::vector<std::int32_t>>(task.segments(), -1);
  const auto count = std::make_shared<std::size_t>();
  Contender contender = in_team("openmp", [=] { *count = runs.reduce(loops.in, loops.out, keys->data()); });
  contender.run_keys = [=] { return std::vector(keys->data(), keys->data() + *count); };
  return contender;
}

}  // namespace

std::vector<Contender> segment_peers(const CpuTask& job) {
  const Task& task = job.task;
  const Sums loops(job);
  if (task.cut == Cut::rows) return row_peers(task, loops);
  if (task.cut == Cut::offsets) return {offsets_peer(task, loops)};
  if (task.cut == Cut::keys) return {keys_peer(task, loops)};
  return task.primitive() == Primitive::reduce ? column_peers<false>(task, loops) : column_peers<true>(task, loops);
}

}  // namespace bench
