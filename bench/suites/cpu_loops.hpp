// The vectorised loops that one thread of a CPU peer runs over its part of a task.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>

#include "suites/cpu_peers.hpp"

namespace bench {

template <class W>
struct Loops {
  using T = typename W::Item;

  const T* in;
  T* out;

  explicit Loops(const CpuTask& job)
      : in(reinterpret_cast<const T*>(job.in) + job.task.in_offset),
        out(reinterpret_cast<T*>(job.out) + job.task.out_offset) {}

  static constexpr auto kTwicePlusOne = [](auto item) { return 2 * item + 1; };

  static constexpr auto kLoad = [](T item) {
    if constexpr (W::kFused) item = kTwicePlusOne(item);
    return item;
  };

  static constexpr auto kCompose = [](Affine first, Affine second) {
    return Affine{first.scale * second.scale, first.shift * second.scale + second.shift};
  };

  /// The standard algorithms vectorise only an operator that they recognise.
  static constexpr std::conditional_t<W::kAffine, decltype(kCompose), std::plus<T>> kCombine{};

  static constexpr T identity() {
    if constexpr (W::kAffine) {
      return {1, 0};
    } else {
      return 0;
    }
  }

  void map(std::size_t begin, std::size_t end) const {
    const T* const x = in;
    T* const y = out;
#pragma omp simd
    for (std::size_t i = begin; i < end; ++i) y[i] = kTwicePlusOne(kLoad(x[i]));
  }

  [[nodiscard]] T total(std::size_t begin, std::size_t end) const {
    const T* const x = in;
    T sum = identity();
    if constexpr (W::kAffine) {
      for (std::size_t i = begin; i < end; ++i) sum = kCombine(sum, x[i]);
    } else {
      // Several vectors of partial sums hide the latency of an addition.
#pragma omp simd reduction(+ : sum) simdlen(64)
      for (std::size_t i = begin; i < end; ++i) sum += kLoad(x[i]);
    }
    return sum;
  }

  /// Continues a scan from `prefix`, and returns the prefix at its end.
  T scan(std::size_t begin, std::size_t end, T prefix) const {
    const T* const x = in;
    T* const y = out;
    if constexpr (W::kAffine) {
      static_assert(W::kPrimitive == Primitive::inclusive_scan);
      for (std::size_t i = begin; i < end; ++i) y[i] = prefix = kCombine(prefix, x[i]);
      return prefix;
    } else if constexpr (W::kPrimitive == Primitive::inclusive_scan) {
      T sum = prefix;
#pragma omp simd reduction(inscan, + : sum)
      for (std::size_t i = begin; i < end; ++i) {
        sum += kLoad(x[i]);
#pragma omp scan inclusive(sum)
        y[i] = sum;
      }
      return sum;
    } else {
      T sum = prefix;
#pragma omp simd reduction(inscan, + : sum)
      for (std::size_t i = begin; i < end; ++i) {
        y[i] = sum;
#pragma omp scan exclusive(sum)
        sum += kLoad(x[i]);
      }
      return sum;
    }
  }
};

}  // namespace bench
