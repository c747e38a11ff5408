// The host reference's searches and sets: the standard's algorithms, in the order of `precedes`. Like
// <upsweep/reference.hpp>, which includes this, it needs nothing of the library itself.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <ranges>
#include <upsweep/detail/reference_order.hpp>
#include <vector>

namespace upsweep::reference {
namespace detail {

template <class Algorithm, class A, class B, class Key>
auto set_operation(const Algorithm& algorithm, const A& a, const B& b, const Key& key) {
  using T = std::ranges::range_value_t<A>;
  std::vector<T> results;
  algorithm(a, b, std::back_inserter(results), [&](const T& x, const T& y) { return reference::precedes(key, x, y); });
  return results;
}

template <class Range, class Predicate>
std::size_t partition_point(const Range& items, const Predicate& goes_before) {
  return static_cast<std::size_t>(std::ranges::partition_point(items, goes_before) - std::ranges::begin(items));
}

}  // namespace detail

/// How many items of a sorted range go before the item `v`.
template <std::ranges::random_access_range Range, class Key = std::less<>>
[[nodiscard]] std::size_t lower_bound(const Range& sorted, const std::ranges::range_value_t<Range>& v,
                                      const Key& key = {}) {
  return detail::partition_point(sorted, [&](decltype(v) item) { return reference::precedes(key, item, v); });
}

/// How many do not go after it.
template <std::ranges::random_access_range Range, class Key = std::less<>>
[[nodiscard]] std::size_t upper_bound(const Range& sorted, const std::ranges::range_value_t<Range>& v,
                                      const Key& key = {}) {
  return detail::partition_point(sorted, [&](decltype(v) item) { return !reference::precedes(key, v, item); });
}

/// The items that go before or after their predecessor, and the first.
template <std::ranges::random_access_range Range, class Key = std::less<>>
[[nodiscard]] auto unique(const Range& items, const Key& key = {}) {
  using T = std::ranges::range_value_t<Range>;
  const auto differ = [&](const T& a, const T& b) {
    return reference::precedes(key, a, b) || reference::precedes(key, b, a);
  };
  std::vector<T> firsts;
  for (auto item = std::ranges::begin(items); item != std::ranges::end(items); ++item) {
    if (firsts.empty() || differ(item[-1], *item)) firsts.push_back(*item);
  }
  return firsts;
}

/// These three are those of `std`, for two sorted ranges.
template <std::ranges::input_range A, std::ranges::input_range B, class Key = std::less<>>
[[nodiscard]] auto set_union(const A& a, const B& b, const Key& key = {}) {
  return detail::set_operation(std::ranges::set_union, a, b, key);
}

template <std::ranges::input_range A, std::ranges::input_range B, class Key = std::less<>>
[[nodiscard]] auto set_intersection(const A& a, const B& b, const Key& key = {}) {
  return detail::set_operation(std::ranges::set_intersection, a, b, key);
}

template <std::ranges::input_range A, std::ranges::input_range B, class Key = std::less<>>
[[nodiscard]] auto set_difference(const A& a, const B& b, const Key& key = {}) {
  return detail::set_operation(std::ranges::set_difference, a, b, key);
}

}  // namespace upsweep::reference
