#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "suites/cpu_loops.hpp"

namespace bench {

/// Does a task with the standard algorithm for it, under an execution policy if one is given.
template <class W, class... Policy>
void run_std(const Loops<W>& loops, std::size_t count, const Policy&... policy) {
  using L = Loops<W>;
  const auto* const end = loops.in + count;
  if constexpr (W::kPrimitive == Primitive::map) {
    std::transform(policy..., loops.in, end, loops.out, [](auto item) { return L::kTwicePlusOne(L::kLoad(item)); });
  } else if constexpr (W::kPrimitive == Primitive::reduce) {
    *loops.out = std::transform_reduce(policy..., loops.in, end, L::identity(), L::kCombine, L::kLoad);
  } else if constexpr (W::kPrimitive == Primitive::inclusive_scan) {
    std::transform_inclusive_scan(policy..., loops.in, end, loops.out, L::kCombine, L::kLoad, L::identity());
  } else {
    std::transform_exclusive_scan(policy..., loops.in, end, loops.out, L::identity(), L::kCombine, L::kLoad);
  }
}

}  // namespace bench
