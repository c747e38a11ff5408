#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "ir/types.hpp"

namespace upsweep::ir {

inline std::size_t bytes_of(std::span<const Type> fields) {
  return std::transform_reduce(fields.begin(), fields.end(), std::size_t{0}, std::plus(), size_of);
}

/// The fields' numbers, in the order that keeps each aligned with no gap between them.
inline std::vector<std::size_t> widest_first(std::span<const Type> fields) {
  std::vector<std::size_t> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t f) { return std::pair(size_of(fields[f]), ~f); });
  return order;
}

}  // namespace upsweep::ir
