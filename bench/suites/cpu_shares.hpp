#pragma once

#include <algorithm>
#include <cstddef>

namespace bench {

inline constexpr std::size_t kCacheLine = 64;

inline std::size_t thread_count() {
  std::size_t threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  return threads;
}

/// An equal share of `count` for each thread. Shares start at whole cache lines.
struct Shares {
  std::size_t count;
  std::size_t parts = thread_count();
  std::size_t size = ((count + parts - 1) / parts + kCacheLine - 1) / kCacheLine * kCacheLine;

  [[nodiscard]] std::size_t start(std::size_t part) const { return std::min(part * size, count); }
};

}  // namespace bench
