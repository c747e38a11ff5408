// The scenarios' input, which is made on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "difference.hpp"

namespace bench {

namespace up = upsweep;

/// Two steps `y = a * (the last y) + b` in a row make one.
inline constexpr auto kCompose = [](auto first, auto second) {
  auto [a, b] = first;
  auto [c, d] = second;
  return std::tuple(a * c, b * c + d);
};

auto softmax_of(const auto& x, std::size_t length) {
  const auto weights = up::exp(x - up::per_row(up::totals(up::rows(x, length), up::max), length));
  return weights / up::per_row(up::totals(up::rows(weights, length)), length);
}

/// 32 random bits for each index.
inline up::Value<std::uint32_t> scrambled(up::Value<std::size_t> index, std::uint32_t seed = 0) {
  const auto once = (up::cast<std::uint32_t>(index) + seed) * 0x9e3779b9U;
  const auto twice = (once ^ once >> 16U) * 0x85ebca6bU;
  return twice ^ twice >> 13U;
}

/// From 0 up to 1.
inline up::Value<float> fraction(up::Value<std::size_t> index, std::uint32_t seed = 0) {
  return up::cast<float>(scrambled(index, seed) >> 8U) * 0x1p-24F;
}

/// From -1 to 1.
inline up::Value<float> random_float(up::Value<std::size_t> index, std::uint32_t seed = 0) {
  return 2 * fraction(index, seed) - 1;
}

/// A buffer of `item(i)`.
template <class T, class F>
up::Buffer<T> tabulated(const up::Queue& q, std::size_t count, const F& item) {
  const auto items = q.allocate<T>(count);
  up::map(q, up::iota(count), items, item);
  return items;
}

inline up::Buffer<float> random_floats(const up::Queue& q, std::size_t count, std::uint32_t seed = 0) {
  return tabulated<float>(q, count, [&](auto i) { return random_float(i, seed); });
}

/// Where the buffer differs from the right items: in any bit, on an exact device.
template <class T>
std::string difference_of(const up::Queue& q, const up::Buffer<T>& result, const std::vector<T>& right) {
  const std::vector<T> items = q.download(result);
  return first_difference<T>(
      items, q.device().info().exact, [&](std::size_t i) { return std::pair(right[i], right.size()); }, right.data());
}

}  // namespace bench
