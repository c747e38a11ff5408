// Checks of the calls that order items. The reference is given the items' places, in the items' order, and so is
// compiled once for all types. Its answer is a list of sources: the place that each item of the output comes from.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "exact.hpp"

namespace conformance {

/// Whether the item at one place goes before that at another.
using Before = std::function<bool(std::size_t, std::size_t)>;

/// The items must outlive it.
template <class T, class Key = std::less<>>
Before order_of(const std::vector<T>& items, Key key = {}) {
  return [&items, key](std::size_t a, std::size_t b) { return reference::precedes<Key, T>(key, items[a], items[b]); };
}

inline Segments whole(std::size_t count) { return Segments::rows(1, count); }

/// What `argsort` gives.
Sizes sorted_positions(const Segments& segments, const Before& before);
Sizes sorted_sources(const Segments& segments, const Before& before);
Sizes top_sources(const Segments& lines, std::size_t k, const Before& before);
/// Of a merge of the first `split` items with the rest.
Sizes merged_sources(std::size_t count, std::size_t split, const Before& before);
/// Of a partition, with the number that pass.
std::pair<Sizes, std::size_t> parted_sources(std::size_t count, const std::function<bool(std::size_t)>& passes);
/// Sources that sort the first `split` items, and then the rest.
Sizes two_runs(std::size_t count, std::size_t split, const Before& before);

/// Whether it has each number below its size once.
testing::AssertionResult is_permutation(const std::vector<U32>& places);

template <class T>
std::vector<T> gathered(const std::vector<T>& items, const Sizes& sources) {
  return tabulate(sources.size(), [&](std::size_t i) { return items[sources[i]]; });
}

template <class T>
using Move = std::function<void(const up::Buffer<T>& in, const up::Buffer<T>& out)>;

/// Whether the call gives these sources, and leaves its input as it was.
template <class T>
testing::AssertionResult moves(const up::Queue& q, const std::vector<T>& items, const Sizes& sources,
                               const std::type_identity_t<Move<T>>& call) {
  const auto x = Exact<T>::copy_of(q, items);
  const Exact<T> y(q, sources.size());
  call(x.buffer(), y.buffer());
  if (auto result = y.holds(items, sources); !result) return result;
  return x.holds(items) << ", in the input";
}

/// The same, and then in place.
template <class T>
testing::AssertionResult moves_both_ways(const up::Queue& q, const std::vector<T>& items, const Sizes& sources,
                                         const std::type_identity_t<Move<T>>& call) {
  if (auto result = moves(q, items, sources, call); !result) return result;
  const auto x = Exact<T>::copy_of(q, items);
  call(x.buffer(), x.buffer());
  return x.holds(items, sources) << ", in place";
}

/// Whether the call writes these positions to a buffer of U32.
testing::AssertionResult gives_positions(const up::Queue& q, const Sizes& want,
                                         const std::function<void(const up::Buffer<U32>&)>& call);

// Each of the rest checks the call of its name on a whole array.

template <class T, class Key>
testing::AssertionResult sorts(const up::Queue& q, const std::vector<T>& items, Key key) {
  return moves_both_ways(q, items, sorted_sources(whole(items.size()), order_of(items, key)),
                         [&](const up::Buffer<T>& x, const up::Buffer<T>& y) { up::sort(q, x, y, key); });
}

template <class T, class Key>
testing::AssertionResult argsorts(const up::Queue& q, const std::vector<T>& items, Key key) {
  return gives_positions(q, sorted_positions(whole(items.size()), order_of(items, key)),
                         [&](const up::Buffer<U32>& y) { up::argsort(q, q.upload(items), y, key); });
}

/// In and out of place. `cut` makes the segments of a buffer of keys.
template <class K, class V, class Key, class Cut>
testing::AssertionResult sorts_by_key(const up::Queue& q, const std::vector<K>& items, const std::vector<V>& values,
                                      Key key, const Segments& segments, const Cut& cut) {
  const Sizes sources = sorted_sources(segments, order_of(items, key));
  const auto x = Exact<K>::copy_of(q, items);
  const auto v = Exact<V>::copy_of(q, values);
  for (const bool is_in_place : {false, true}) {
    const auto y = is_in_place ? x : Exact<K>(q, items.size());
    const auto w = is_in_place ? v : Exact<V>(q, items.size());
    up::sort_by_key(q, cut(x.buffer()), v.buffer(), y.buffer(), w.buffer(), key);
    const char* where = is_in_place ? ", in place" : "";
    if (auto result = y.holds(items, sources); !result) return result << ", of the keys" << where;
    if (auto result = w.holds(values, sources); !result) return result << ", of the values" << where;
  }
  return testing::AssertionSuccess();
}

template <class K, class V, class Key>
testing::AssertionResult sorts_by_key(const up::Queue& q, const std::vector<K>& items, const std::vector<V>& values,
                                      Key key) {
  return sorts_by_key(q, items, values, key, whole(items.size()), std::identity{});
}

/// For each k that there are items for.
template <class T, class Key>
testing::AssertionResult takes_top(const up::Queue& q, const std::vector<T>& items, const Sizes& ks, Key key) {
  const Sizes all = top_sources(whole(items.size()), items.size(), order_of(items, key));
  for (const std::size_t k : ks) {
    if (k > items.size()) continue;
    auto result = moves(q, items, Sizes(all.data(), all.data() + k),
                        [&](const up::Buffer<T>& x, const up::Buffer<T>& y) { up::top_k(q, x, y, key); });
    if (!result) return result << ", for k = " << k;
  }
  return testing::AssertionSuccess();
}

/// For each n that is an item's.
template <class T, class Key>
testing::AssertionResult finds_nth(const up::Queue& q, const std::vector<T>& items, const Sizes& ns, Key key) {
  const Sizes all = sorted_sources(whole(items.size()), order_of(items, key));
  const auto x = Exact<T>::copy_of(q, items);
  for (const std::size_t n : ns) {
    if (n >= items.size()) continue;
    const auto found = Exact<T>::copy_of(q, {up::nth_element(q, x.buffer(), n, key).get()});
    if (auto result = found.holds(items, {all[n]}); !result) return result << ", for n = " << n;
  }
  return x.holds(items) << ", in the input";
}

/// Sorts the first `split` items and the rest on the host, and merges those.
template <class T, class Key>
testing::AssertionResult merges(const up::Queue& q, const std::vector<T>& unsorted, std::size_t split, Key key) {
  const std::size_t count = unsorted.size();
  const std::vector<T> items = gathered(unsorted, two_runs(count, split, order_of(unsorted, key)));
  return moves(q, items, merged_sources(count, split, order_of(items, key)),
               [&](const up::Buffer<T>& x, const up::Buffer<T>& y) {
                 // Each is in a buffer of its own, so that its alignment, and so the kernel, is always the same.
                 const auto b = Exact<T>::copy_of(q, {items.data() + split, items.data() + count});
                 up::merge(q, x.slice(0, split), b.buffer(), y, key);
               })
         << ", split at " << split;
}

/// In and out of place.
template <class T, class Predicate>
testing::AssertionResult partitions(const up::Queue& q, const std::vector<T>& items, Predicate predicate) {
  const auto want = parted_sources(items.size(), [&](std::size_t i) { return predicate(items[i]); });
  return moves_both_ways(q, items, want.first, [&](const up::Buffer<T>& x, const up::Buffer<T>& y) {
    EXPECT_EQ(up::partition(q, x, y, predicate).get(), want.second) << "of " << items.size() << " items";
  });
}

/// Orders of U32 with many ties, between items that can be told apart.
inline constexpr auto kHighBits = [](auto v) { return v >> 12; };
inline constexpr auto kByLastDigits = up::compare([](auto a, auto b) { return a % 1000U > b % 1000U; });

}  // namespace conformance
