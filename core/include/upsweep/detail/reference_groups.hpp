// The host reference's bins and groups. The items of each are gathered in their input order, and are then a segment.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <ranges>
#include <stdexcept>
#include <type_traits>
#include <upsweep/detail/reference_order.hpp>
#include <upsweep/detail/reference_segments.hpp>
#include <utility>
#include <vector>

namespace upsweep::reference {
namespace detail {

template <class Items, class Keys>
void check_sizes(Items& items, const Keys& keys) {
  if (std::cmp_not_equal(std::ranges::size(items), std::ranges::size(keys))) {
    throw std::invalid_argument("upsweep::reference: there must be one index or key for each item");
  }
}

/// The items at these positions.
template <class T>
std::vector<T> gather(const std::vector<T>& items, const std::vector<std::size_t>& positions) {
  std::vector<T> gathered;
  gathered.reserve(positions.size());
  for (const std::size_t position : positions) gathered.push_back(items[position]);
  return gathered;
}

/// Calls `f(position, bin)` for each index that names a bin.
template <class Indices, class F>
void for_each_binned(const Indices& indices, std::size_t bins, const F& f) {
  static_assert(std::is_integral_v<std::ranges::range_value_t<Indices>>, "the indices of bins are integers");
  std::size_t position = 0;
  for (const std::ranges::range_value_t<Indices> index : indices) {
    if (std::cmp_greater_equal(+index, 0) && std::cmp_less(+index, bins)) f(position, static_cast<std::size_t>(+index));
    ++position;
  }
}

/// The keys in stable ascending order, where each came from, and where each group of equal ones starts.
template <class K>
struct Groups {
  template <class Keys>
  explicit Groups(const Keys& unsorted)
      : positions(reference::argsort(unsorted)),
        keys(detail::gather(std::vector<K>(std::ranges::begin(unsorted), std::ranges::end(unsorted)), positions)),
        offsets(reference::offsets_of_runs(
            keys, [](const K& a, const K& b) { return !reference::precedes(std::less<>{}, a, b); })) {}

  std::vector<std::size_t> positions;
  std::vector<K> keys;
  std::vector<std::size_t> offsets;
};

/// `scan(items, offsets)` takes the groups end to end. Its results go back to their items' positions.
template <class A, class Range, class Keys, class F>
auto scan_groups(Range& items, const Keys& keys, const F& scan) {
  detail::check_sizes(items, keys);
  const Groups<std::ranges::range_value_t<Keys>> groups(keys);
  auto results = detail::to_accumulators<A>(items);
  const auto scanned = scan(detail::gather(results, groups.positions), groups.offsets);
  for (std::size_t i = 0; i < scanned.size(); ++i) results[groups.positions[i]] = scanned[i];
  return results;
}

}  // namespace detail

/// How many indices name each bin. Those that name none are left out.
template <std::ranges::input_range Indices>
[[nodiscard]] std::vector<std::size_t> histogram(const Indices& indices, std::size_t bins) {
  std::vector<std::size_t> counts(bins);
  detail::for_each_binned(indices, bins, [&](std::size_t /*position*/, std::size_t bin) { ++counts[bin]; });
  return counts;
}

/// A vector of each bin's `reduce`. An item whose index names no bin is left out. For rows, call it on each column.
template <class A = void, std::ranges::sized_range Range, std::ranges::sized_range Indices,
          class Op = detail::Builtin<detail::Plus>, class Init = detail::NoInit>
[[nodiscard]] auto reduce_by_index(Range&& items, const Indices& indices, std::size_t bins, Op op = {},
                                   const Init& init = {}) {
  detail::check_sizes(items, indices);
  std::vector<std::size_t> next = reference::histogram(indices, bins);
  std::vector<std::size_t> offsets(bins + 1);
  std::partial_sum(next.begin(), next.end(), offsets.begin() + 1);
  std::copy_n(offsets.begin(), bins, next.begin());
  std::vector<std::size_t> positions(offsets.back());
  detail::for_each_binned(indices, bins,
                          [&](std::size_t position, std::size_t bin) { positions[next[bin]++] = position; });
  return reference::reduce_by_offsets<A>(detail::gather(detail::to_accumulators<A>(items), positions), offsets, op,
                                         init);
}

/// The pair of two vectors: each group's first key, in ascending order, and its `reduce`. Keys are equal as for `sort`.
template <class A = void, std::ranges::sized_range Range, std::ranges::sized_range Keys,
          class Op = detail::Builtin<detail::Plus>, class Init = detail::NoInit>
[[nodiscard]] auto reduce_by_group(Range&& items, const Keys& keys, Op op = {}, const Init& init = {}) {
  detail::check_sizes(items, keys);
  const detail::Groups<std::ranges::range_value_t<Keys>> groups(keys);
  const auto gathered = detail::gather(detail::to_accumulators<A>(items), groups.positions);
  return std::pair(detail::gather(groups.keys, {groups.offsets.begin(), groups.offsets.end() - 1}),
                   reference::reduce_by_offsets<A>(gathered, groups.offsets, op, init));
}

/// Each item's result in the scan of its group, at its own position. With indices for keys, these are the scans
/// `by_index`.
template <class A = void, std::ranges::sized_range Range, std::ranges::sized_range Keys,
          class Op = detail::Builtin<detail::Plus>, class Init = detail::NoInit>
[[nodiscard]] auto inclusive_scan_by_group(Range&& items, const Keys& keys, Op op = {}, const Init& init = {}) {
  return detail::scan_groups<A>(items, keys, [&](const auto& gathered, const auto& offsets) {
    return reference::inclusive_scan_by_offsets<A>(gathered, offsets, op, init);
  });
}

template <class A = void, std::ranges::sized_range Range, std::ranges::sized_range Keys,
          class Op = detail::Builtin<detail::Plus>, class Init = detail::NoInit>
[[nodiscard]] auto exclusive_scan_by_group(Range&& items, const Keys& keys, Op op = {}, const Init& init = {}) {
  return detail::scan_groups<A>(items, keys, [&](const auto& gathered, const auto& offsets) {
    return reference::exclusive_scan_by_offsets<A>(gathered, offsets, op, init);
  });
}

}  // namespace upsweep::reference
