// Finds where a result is wrong.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>
#include <upsweep/half.hpp>

#include "host.hpp"
#include "task.hpp"

namespace bench {

template <class T>
inline constexpr bool kHasMembers = std::is_class_v<T> && !std::is_same_v<T, upsweep::half>;  // which are all floats

template <class T>
auto members(const T& item) {
  return std::bit_cast<std::array<float, sizeof(T) / sizeof(float)>>(item);
}

/// How far rounding may move a sum of `terms` items. A running sum of our inputs is a random walk: each of n additions
/// errs by about epsilon * sqrt(n), in either direction, so the sum errs by about epsilon * n.
template <class T>
T allowance(std::size_t terms) {
  return 8 * std::numeric_limits<T>::epsilon() * static_cast<T>(terms);
}

/// Whether two results that each combine `terms` items agree.
template <class T>
bool agree(T a, T b, std::size_t terms, bool exact) {
  if constexpr (kHasMembers<T>) {
    return std::ranges::equal(members(a), members(b), [=](float p, float q) { return agree(p, q, terms, exact); });
  } else if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    if (exact) return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
    return std::abs(a - b) <= allowance<T>(terms);
  } else if constexpr (std::is_same_v<T, upsweep::half>) {
    if (a.bits == b.bits || exact) return a.bits == b.bits;
    // Two sums in float that differ a little may round to neighbouring halves.
    const float step = std::numeric_limits<T>::epsilon() * std::abs(float{b});
    return std::abs(a - b) <= allowance<float>(terms) + step;
  } else {
    return a == b;
  }
}

template <class T>
std::string describe(T item) {
  if constexpr (kHasMembers<T>) {
    return fmt::format("({})", fmt::join(members(item), ", "));
  } else {
    return fmt::format("{}", +item);
  }
}

/// `expected(i)` gives the right item, and the number of items that it combines. If the right items are an array, pass
/// it as `right_items` too: a block with the same bytes then needs no closer look.
template <class T, class Expected>
std::string first_difference(std::span<const T> result, bool exact, const Expected& expected,
                             const T* right_items = nullptr) {
  std::mutex mutex;
  std::size_t first = result.size();
  for_each_block(result.size(), [&](std::size_t begin, std::size_t end) {
    const auto block = std::as_bytes(result.subspan(begin, end - begin));
    if (right_items && std::memcmp(block.data(), static_cast<const void*>(right_items + begin), block.size()) == 0)
      return;
    for (std::size_t i = begin; i < end; ++i) {
      const auto [right, terms] = expected(i);
      if (agree(result[i], right, terms, exact)) continue;
      const std::scoped_lock lock(mutex);
      first = std::min(first, i);
      return;
    }
  });
  if (first == result.size()) return {};
  return fmt::format("item {} is {}, not {}", first, describe(result[first]), describe(expected(first).first));
}

}  // namespace bench
