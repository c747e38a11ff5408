// The peers that one would write by hand: standard algorithms, SIMD loops on one thread and on all, and a copy.

#include <cstring>
#include <numeric>
#include <variant>
#include <vector>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "polynomial.hpp"
#include "suites/cpu_loops.hpp"
#include "suites/cpu_peers.hpp"
#include "suites/cpu_shares.hpp"
#include "suites/cpu_std.hpp"

namespace bench {
namespace {

template <class W>
void run_in_parallel(const Loops<W>& loops, const Shares& shares, std::vector<typename W::Item>& totals) {
  const auto prefix = [&](std::size_t parts) {
    return std::accumulate(totals.data(), totals.data() + parts, loops.identity(), loops.kCombine);
  };
  if constexpr (W::kPrimitive == Primitive::map) {
#pragma omp parallel for schedule(static)
    for (std::size_t part = 0; part < shares.parts; ++part) loops.map(shares.start(part), shares.start(part + 1));
  } else if constexpr (W::kPrimitive == Primitive::reduce) {
#pragma omp parallel for schedule(static)
    for (std::size_t part = 0; part < shares.parts; ++part) {
      totals[part] = loops.total(shares.start(part), shares.start(part + 1));
    }
    *loops.out = prefix(shares.parts);
  } else {
#pragma omp parallel
    {
#pragma omp for schedule(static)
      for (std::size_t part = 0; part < shares.parts; ++part) {
        totals[part] = loops.total(shares.start(part), shares.start(part + 1));
      }
#pragma omp for schedule(static) nowait
      for (std::size_t part = 0; part < shares.parts; ++part) {
        loops.scan(shares.start(part), shares.start(part + 1), prefix(part));
      }
    }
  }
}

template <class F>
void map_range(const Loops<Map<float>>& loops, std::size_t begin, std::size_t end, F f) {
  const float* const x = loops.in;
  float* const y = loops.out;
  // Several vectors at a time hide the latency of a long chain of operations.
#pragma omp simd simdlen(64)
  for (std::size_t i = begin; i < end; ++i) y[i] = f(x[i]);
}

/// Both pointers are aligned to cache lines. A streaming store does not first read the line that it replaces.
void stream(const std::byte* from, std::byte* to, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __AVX512F__
  for (; done + 64 <= bytes; done += 64) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to + done), *reinterpret_cast<const __m512i*>(from + done));
  }
#elif defined(__AVX__)
  for (; done + 32 <= bytes; done += 32) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + done), *reinterpret_cast<const __m256i*>(from + done));
  }
#elif defined(__SSE2__)
  for (; done + 16 <= bytes; done += 16) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done), *reinterpret_cast<const __m128i*>(from + done));
  }
#endif
#ifdef __SSE2__
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace

Contender serial_std_peer(const CpuTask& job) {
  const auto bind = [&]<class W>(W) -> std::function<void()> {
    return [loops = Loops<W>(job), count = job.task.count] { run_std(loops, count); };
  };
  return {"std", Role::peer, std::visit(bind, job.task.work)};
}

Contender serial_peer(const CpuTask& job) {
  const auto bind = [&]<class W>(W) -> std::function<void()> {
    return [loops = Loops<W>(job), count = job.task.count] {
      if constexpr (W::kPrimitive == Primitive::map) {
        loops.map(0, count);
      } else if constexpr (W::kPrimitive == Primitive::reduce) {
        *loops.out = loops.total(0, count);
      } else {
        loops.scan(0, count, loops.identity());
      }
    };
  };
  return {"serial", Role::peer, std::visit(bind, job.task.work)};
}

Contender openmp_peer(const CpuTask& job) {
  const Shares shares{job.task.count};
  const auto bind = [&]<class W>(W) -> std::function<void()> {
    return [loops = Loops<W>(job), shares, totals = std::vector<typename W::Item>(shares.parts)]() mutable {
      run_in_parallel(loops, shares, totals);
    };
  };
  return {"openmp", Role::peer, std::visit(bind, job.task.work), "openmp"};
}

Contender serial_polynomial_peer(const CpuTask& job) {
  const auto bind = [&](auto f) -> std::function<void()> {
    return [loops = Loops<Map<float>>(job), count = job.task.count, f] { map_range(loops, 0, count, f); };
  };
  return {"serial", Role::peer, visit_polynomial(job.task, bind)};
}

Contender openmp_polynomial_peer(const CpuTask& job) {
  const auto bind = [&](auto f) -> std::function<void()> {
    return [loops = Loops<Map<float>>(job), shares = Shares{job.task.count}, f] {
#pragma omp parallel for schedule(static)
      for (std::size_t part = 0; part < shares.parts; ++part) {
        map_range(loops, shares.start(part), shares.start(part + 1), f);
      }
    };
  };
  return {"openmp", Role::peer, visit_polynomial(job.task, bind), "openmp"};
}

Contender streaming_copy(const CpuTask& job) {
  const auto copy = [job, shares = Shares{job.task.input_bytes()}] {
#pragma omp parallel for schedule(static)
    for (std::size_t part = 0; part < shares.parts; ++part) {
      const std::size_t start = shares.start(part);
      stream(job.in + start, job.out + start, shares.start(part + 1) - start);
    }
  };
  return {"streaming-copy", Role::copy, copy, "openmp"};
}

}  // namespace bench
