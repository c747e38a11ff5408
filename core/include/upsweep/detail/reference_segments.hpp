// The host reference's ragged segments. Each is given to `reduce` or a scan as an array of its own. Offsets that do not
// rise from 0 to the size, and ranges that run backwards or past the end, are `std::invalid_argument`.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <upsweep/detail/reference_order.hpp>
#include <upsweep/detail/reference_tree.hpp>
#include <utility>
#include <vector>

namespace upsweep::reference {
namespace detail {

template <class A, class Range>
auto to_accumulators(Range&& items) {
  std::vector<Accumulator<A, Range>> converted;
  converted.reserve(static_cast<std::size_t>(std::ranges::size(items)));
  for (const auto& item : items) converted.push_back(static_cast<Accumulator<A, Range>>(item));
  return converted;
}

template <class T>
auto part_of(const std::vector<T>& items, std::size_t start, std::size_t stop) {
  if (start > stop || stop > items.size()) {
    throw std::invalid_argument("upsweep::reference: a range runs backwards, or past the last item");
  }
  return std::ranges::subrange(items.begin() + static_cast<std::ptrdiff_t>(start),
                               items.begin() + static_cast<std::ptrdiff_t>(stop));
}

/// The vector of `f(segment)`.
template <class T, class F>
auto map_ranges(const std::vector<T>& items, std::span<const std::size_t> starts, std::span<const std::size_t> stops,
                const F& f) {
  if (starts.size() != stops.size()) throw std::invalid_argument("upsweep::reference: each start needs one stop");
  std::vector<decltype(f(detail::part_of(items, 0, 0)))> results;
  results.reserve(starts.size());
  for (std::size_t s = 0; s < starts.size(); ++s) results.push_back(f(detail::part_of(items, starts[s], stops[s])));
  return results;
}

template <class T, class F>
auto map_segments(const std::vector<T>& items, const std::vector<std::size_t>& offsets, const F& f) {
  check_offsets(offsets, items.size());
  return detail::map_ranges(items, std::span(offsets).first(offsets.size() - 1), std::span(offsets).subspan(1), f);
}

/// The items of each `scan(segment)`, end to end.
template <class T, class F>
std::vector<T> scan_segments(const std::vector<T>& items, const std::vector<std::size_t>& offsets, const F& scan) {
  check_offsets(offsets, items.size());
  std::vector<T> results;
  results.reserve(items.size());
  for (std::size_t s = 1; s < offsets.size(); ++s) {
    for (const auto& result : scan(detail::part_of(items, offsets[s - 1], offsets[s]))) results.push_back(result);
  }
  return results;
}

/// Finds the first NaN, else the first of the best items.
template <class Rule, class IsBetter>
inline constexpr auto kFindBest = []<class Segment>(const Segment& segment) {
  using T = std::ranges::range_value_t<Segment>;
  std::pair<T, std::size_t> best(Rule::template identity<T>(), SIZE_MAX);
  std::size_t position = 0;
  for (const T item : segment) {
    if (std::isnan(item)) return std::pair(item, position);
    if (position == 0 || IsBetter{}(item, best.first)) best = {item, position};
    ++position;
  }
  return best;
};

inline constexpr auto kFindLeast = kFindBest<Min, std::less<>>;
inline constexpr auto kFindGreatest = kFindBest<Max, std::greater<>>;

}  // namespace detail

/// The offsets of the runs of keys in which `same_run(earlier, later)` holds of all neighbours. With them, the
/// functions below give the results of `by_key`.
template <std::ranges::random_access_range Keys, class Test = std::equal_to<>>
[[nodiscard]] std::vector<std::size_t> offsets_of_runs(const Keys& keys, Test same_run = {}) {
  const auto count = static_cast<std::size_t>(std::ranges::size(keys));
  std::vector<std::size_t> offsets;
  for (std::size_t i = 0; i <= count; ++i) {
    if (i == 0 || i == count || !same_run(keys[i - 1], keys[i])) offsets.push_back(i);
  }
  return offsets;
}

/// The segment of each of `count` items.
[[nodiscard]] inline std::vector<std::size_t> segment_index(const std::vector<std::size_t>& offsets,
                                                            std::size_t count) {
  detail::check_offsets(offsets, count);
  std::vector<std::size_t> segments;
  for (std::size_t s = 1; s < offsets.size(); ++s) segments.resize(offsets[s], s - 1);
  return segments;
}

/// A vector of each segment's `reduce`.
template <class A = void, std::ranges::sized_range Range, class Op = detail::Builtin<detail::Plus>,
          class Init = detail::NoInit>
[[nodiscard]] auto reduce_by_offsets(Range&& items, const std::vector<std::size_t>& offsets, Op op = {},
                                     const Init& init = {}) {
  return detail::map_segments(detail::to_accumulators<A>(items), offsets,
                              [&](const auto& segment) { return reference::reduce<A>(segment, op, init); });
}

template <class A = void, std::ranges::sized_range Range, class Op = detail::Builtin<detail::Plus>,
          class Init = detail::NoInit>
[[nodiscard]] auto reduce_by_ranges(Range&& items, const std::vector<std::size_t>& starts,
                                    const std::vector<std::size_t>& stops, Op op = {}, const Init& init = {}) {
  return detail::map_ranges(detail::to_accumulators<A>(items), starts, stops,
                            [&](const auto& segment) { return reference::reduce<A>(segment, op, init); });
}

/// Each segment's scan, in its place.
template <class A = void, std::ranges::sized_range Range, class Op = detail::Builtin<detail::Plus>,
          class Init = detail::NoInit>
[[nodiscard]] auto inclusive_scan_by_offsets(Range&& items, const std::vector<std::size_t>& offsets, Op op = {},
                                             const Init& init = {}) {
  return detail::scan_segments(detail::to_accumulators<A>(items), offsets,
                               [&](const auto& segment) { return reference::inclusive_scan<A>(segment, op, init); });
}

template <class A = void, std::ranges::sized_range Range, class Op = detail::Builtin<detail::Plus>,
          class Init = detail::NoInit>
[[nodiscard]] auto exclusive_scan_by_offsets(Range&& items, const std::vector<std::size_t>& offsets, Op op = {},
                                             const Init& init = {}) {
  return detail::scan_segments(detail::to_accumulators<A>(items), offsets,
                               [&](const auto& segment) { return reference::exclusive_scan<A>(segment, op, init); });
}

/// A vector of pairs: each segment's first NaN, else the first of its least items, and the position of that within it.
/// An empty segment gives the identity of `min`, and SIZE_MAX.
template <std::ranges::sized_range Range>
[[nodiscard]] auto argmin_by_offsets(Range&& items, const std::vector<std::size_t>& offsets) {
  return detail::map_segments(detail::to_accumulators<void>(items), offsets, detail::kFindLeast);
}

template <std::ranges::sized_range Range>
[[nodiscard]] auto argmin_by_ranges(Range&& items, const std::vector<std::size_t>& starts,
                                    const std::vector<std::size_t>& stops) {
  return detail::map_ranges(detail::to_accumulators<void>(items), starts, stops, detail::kFindLeast);
}

/// The same for the greatest.
template <std::ranges::sized_range Range>
[[nodiscard]] auto argmax_by_offsets(Range&& items, const std::vector<std::size_t>& offsets) {
  return detail::map_segments(detail::to_accumulators<void>(items), offsets, detail::kFindGreatest);
}

template <std::ranges::sized_range Range>
[[nodiscard]] auto argmax_by_ranges(Range&& items, const std::vector<std::size_t>& starts,
                                    const std::vector<std::size_t>& stops) {
  return detail::map_ranges(detail::to_accumulators<void>(items), starts, stops, detail::kFindGreatest);
}

}  // namespace upsweep::reference
