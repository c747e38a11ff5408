// The host reference's sorts. They compare the keys themselves, and share nothing with the library's encoding of them.
// Like <upsweep/reference.hpp>, which includes this, it needs no other header of the library.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <complex>
#include <cstddef>
#include <functional>
#include <iterator>
#include <ranges>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

struct UpsweepLookup;

namespace upsweep::detail {
template <class X>
struct Descending;
template <class F>
struct Comparison;
}  // namespace upsweep::detail

namespace upsweep::reference {
namespace detail {

template <class T, template <class...> class Family>
inline constexpr bool kIsOf = false;
template <class... Ts, template <class...> class Family>
inline constexpr bool kIsOf<Family<Ts...>, Family> = true;

template <class T>
inline constexpr bool kIsTuple = kIsOf<T, std::tuple> || kIsOf<T, std::pair>;

/// Stands for a T, which may be incomplete, in argument-dependent lookup.
template <class T>
struct StandIn {
  operator const T&() const;
};

/// What UPSWEEP_STRUCT says of T.
template <class T>
using Registration = decltype(upsweep_struct(std::type_identity<T>{}, StandIn<UpsweepLookup>{}));

template <class K>
std::weak_ordering compare_keys(const K& a, const K& b) {
  auto order = std::weak_ordering::equivalent;
  const auto differ = [&](const auto& x, const auto& y) { return std::is_neq(order = detail::compare_keys(x, y)); };
  if constexpr (kIsOf<K, upsweep::detail::Descending>) {
    differ(b.key, a.key);
  } else if constexpr (kIsTuple<K>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      std::ignore = (differ(std::get<I>(a), std::get<I>(b)) || ...);
    }(std::make_index_sequence<std::tuple_size_v<K>>{});
  } else if constexpr (kIsOf<K, std::complex>) {
    std::ignore = differ(a.real(), b.real()) || differ(a.imag(), b.imag());
  } else if constexpr (requires { typename Registration<K>; }) {
    std::apply([&](auto... members) { return (differ(a.*members, b.*members) || ...); }, Registration<K>::members());
  } else if constexpr (std::ranges::range<K>) {
    std::ignore = std::ranges::mismatch(a, b, [&](const auto& x, const auto& y) { return !differ(x, y); });
  } else if constexpr (requires { typename K::Promoted; }) {
    differ(static_cast<typename K::Promoted>(a), static_cast<typename K::Promoted>(b));
  } else {
    if constexpr (std::is_floating_point_v<K>) {
      if (std::isnan(a) || std::isnan(b)) return int{std::isnan(a)} <=> int{std::isnan(b)};
    }
    if (a != b) order = a < b ? std::weak_ordering::less : std::weak_ordering::greater;
  }
  return order;
}

template <class F, class T>
inline constexpr bool kTakesFields = false;
template <class F, class... Ts, template <class...> class Family>
  requires kIsTuple<Family<Ts...>>
inline constexpr bool kTakesFields<F, Family<Ts...>> = std::is_invocable_v<const F&, const Ts&...>;

/// Calls `f(item)`. A tuple is spread over separate arguments, unless `f` takes only the whole.
template <class F, class T>
decltype(auto) call_spread(const F& f, const T& item) {
  if constexpr (kTakesFields<F, T>) {
    return std::apply(f, item);
  } else {
    return f(item);
  }
}

inline void check_offsets(const std::vector<std::size_t>& offsets, std::size_t count) {
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != count || !std::ranges::is_sorted(offsets)) {
    throw std::invalid_argument("upsweep::reference: the offsets must rise from 0 to the number of items");
  }
}

/// Each item with its position in its segment, after a stable sort of each segment.
template <class Range, class IsBefore>
auto sort_with_positions(const Range& items, const std::vector<std::size_t>& offsets, const IsBefore& is_before) {
  std::vector<std::pair<std::ranges::range_value_t<Range>, std::size_t>> sorted;
  check_offsets(offsets, static_cast<std::size_t>(std::ranges::size(items)));
  sorted.reserve(offsets.back());
  auto item = std::ranges::begin(items);
  for (std::size_t s = 1; s < offsets.size(); ++s) {
    for (std::size_t i = 0; i < offsets[s] - offsets[s - 1]; ++i) sorted.emplace_back(*item++, i);
    std::stable_sort(sorted.begin() + static_cast<std::ptrdiff_t>(offsets[s - 1]), sorted.end(),
                     [&](const auto& a, const auto& b) { return is_before(a.first, b.first); });
  }
  return sorted;
}

template <std::size_t I, class Pair>
auto column(const std::vector<Pair>& pairs) {
  std::vector<std::tuple_element_t<I, Pair>> fields;
  fields.reserve(pairs.size());
  for (const Pair& pair : pairs) fields.push_back(std::get<I>(pair));
  return fields;
}

template <class Range>
std::vector<std::size_t> one_segment(const Range& items) {
  return {0, static_cast<std::size_t>(std::ranges::size(items))};
}

}  // namespace detail

/// Whether `a` goes strictly before `b`. `key` is any order that the library takes: a key function, `descending`,
/// `compare(f)`, `std::less` or `std::greater`. Fields compare in turn, -0 equals +0, and NaNs are equal and last.
template <class Key, class T>
[[nodiscard]] bool precedes(const Key& key, const T& a, const T& b) {
  if constexpr (detail::kIsOf<Key, upsweep::detail::Comparison>) {
    return static_cast<bool>(key.is_before(a, b));
  } else if constexpr (detail::kIsOf<Key, std::less> || std::is_same_v<Key, std::ranges::less>) {
    return std::is_lt(detail::compare_keys(a, b));
  } else if constexpr (detail::kIsOf<Key, std::greater> || std::is_same_v<Key, std::ranges::greater>) {
    return std::is_gt(detail::compare_keys(a, b));
  } else {
    return std::is_lt(detail::compare_keys(detail::call_spread(key, a), detail::call_spread(key, b)));
  }
}

namespace detail {

/// `precedes`, as the standard algorithms take it.
template <class Key>
auto ascending(const Key& key) {
  return [&key](const auto& a, const auto& b) { return reference::precedes(key, a, b); };
}

}  // namespace detail

/// The items, with each segment in stable ascending order. Offsets that do not rise from 0 to the size are
/// `std::invalid_argument`.
template <std::ranges::sized_range Range, class Key = std::less<>>
[[nodiscard]] auto sort_by_offsets(const Range& items, const std::vector<std::size_t>& offsets, const Key& key = {}) {
  return detail::column<0>(detail::sort_with_positions(items, offsets, detail::ascending(key)));
}

/// Where each of those items comes from, counted within its segment.
template <std::ranges::sized_range Range, class Key = std::less<>>
[[nodiscard]] std::vector<std::size_t> argsort_by_offsets(const Range& items, const std::vector<std::size_t>& offsets,
                                                          const Key& key = {}) {
  return detail::column<1>(detail::sort_with_positions(items, offsets, detail::ascending(key)));
}

/// The pair of the sorted keys, and the values that moved with them.
template <std::ranges::sized_range Keys, std::ranges::sized_range Values, class Key = std::less<>>
[[nodiscard]] auto sort_by_key_by_offsets(const Keys& keys, const Values& values,
                                          const std::vector<std::size_t>& offsets, const Key& key = {}) {
  const std::vector<std::ranges::range_value_t<Values>> given(std::ranges::begin(values), std::ranges::end(values));
  if (given.size() != static_cast<std::size_t>(std::ranges::size(keys))) {
    throw std::invalid_argument("upsweep::reference: there must be one value for each key");
  }
  const auto sorted = detail::sort_with_positions(keys, offsets, detail::ascending(key));
  auto moved = given;
  for (std::size_t s = 1; s < offsets.size(); ++s) {
    for (std::size_t i = offsets[s - 1]; i < offsets[s]; ++i) moved[i] = given[offsets[s - 1] + sorted[i].second];
  }
  return std::pair(detail::column<0>(sorted), std::move(moved));
}

/// The same three, for a whole array.
template <std::ranges::sized_range Range, class Key = std::less<>>
[[nodiscard]] auto sort(const Range& items, const Key& key = {}) {
  return reference::sort_by_offsets(items, detail::one_segment(items), key);
}

template <std::ranges::sized_range Range, class Key = std::less<>>
[[nodiscard]] std::vector<std::size_t> argsort(const Range& items, const Key& key = {}) {
  return reference::argsort_by_offsets(items, detail::one_segment(items), key);
}

template <std::ranges::sized_range Keys, std::ranges::sized_range Values, class Key = std::less<>>
[[nodiscard]] auto sort_by_key(const Keys& keys, const Values& values, const Key& key = {}) {
  return reference::sort_by_key_by_offsets(keys, values, detail::one_segment(keys), key);
}

/// The first `k` items of a stable descending sort. A `k` past the size is `std::invalid_argument`.
template <std::ranges::sized_range Range, class Key = std::less<>>
[[nodiscard]] auto top_k(const Range& items, std::size_t k, const Key& key = {}) {
  const auto is_before = [&](const auto& a, const auto& b) { return reference::precedes(key, b, a); };
  auto sorted = detail::sort_with_positions(items, detail::one_segment(items), is_before);
  if (k > sorted.size()) throw std::invalid_argument("upsweep::reference: k is more than the number of items");
  sorted.erase(sorted.begin() + static_cast<std::ptrdiff_t>(k), sorted.end());
  return detail::column<0>(sorted);
}

/// Item `n` of the stable ascending sort. If there is none, it throws `std::invalid_argument`.
template <std::ranges::sized_range Range, class Key = std::less<>>
[[nodiscard]] std::ranges::range_value_t<Range> nth_element(const Range& items, std::size_t n, const Key& key = {}) {
  const auto sorted = reference::sort(items, key);
  if (n >= sorted.size()) throw std::invalid_argument("upsweep::reference: n is past the last item");
  return sorted[n];
}

/// The items of two sorted ranges, in sorted order. Of equals, those of `a` come first.
template <std::ranges::sized_range A, std::ranges::sized_range B, class Key = std::less<>>
[[nodiscard]] auto merge(const A& a, const B& b, const Key& key = {}) {
  std::vector<std::ranges::range_value_t<A>> merged;
  std::ranges::merge(a, b, std::back_inserter(merged), [&](const auto& x, const auto& y) {
    return reference::precedes<Key, std::ranges::range_value_t<A>>(key, x, y);
  });
  return merged;
}

/// The pair of the items, with those that pass first and each part in order, and the number that pass.
template <std::ranges::sized_range Range, class Predicate>
[[nodiscard]] auto partition(const Range& items, const Predicate& predicate) {
  using T = std::ranges::range_value_t<Range>;
  const auto passes = [&](const T& item) { return static_cast<bool>(detail::call_spread(predicate, item)); };
  std::vector<T> parted;
  std::ranges::copy_if(items, std::back_inserter(parted), passes);
  const std::size_t count = parted.size();
  std::ranges::copy_if(items, std::back_inserter(parted), std::not_fn(passes));
  return std::pair(std::move(parted), count);
}

}  // namespace upsweep::reference
