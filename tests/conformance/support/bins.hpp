// Indices that scatter items over bins, and what the reference makes of them.
#pragma once

#include <cstddef>
#include <random>
#include <utility>
#include <vector>

#include "segments.hpp"

namespace conformance {

/// The same order on every machine, for a given size and seed.
template <class T>
std::vector<T> shuffled(std::vector<T> items, U64 seed = 1) {
  std::mt19937_64 random(seed);
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random() % i]);
  return items;
}

/// Indices in random order, of which `counts[b]` are b.
std::vector<U32> scattered(const Sizes& counts);

/// A third are the last bin, and the rest are even.
std::vector<U32> random_indices(std::size_t count, std::size_t bins);

/// Numbers of bins whose table fits in a GPU's shared memory for each lane, once, and not at all.
Sizes table_sizes();

/// What a reduce or scan by these indices must give. A scan has no use for `bins`.
template <class A, class I, class Op, class... Init>
std::vector<A> expected_by_index(Form form, const std::vector<A>& items, const std::vector<I>& indices,
                                 std::size_t bins, Op op, const Init&... init) {
  if (form == Form::reduce) return reference::reduce_by_index(items, indices, bins, op, init...);
  if (form == Form::inclusive) return reference::inclusive_scan_by_group(items, indices, op, init...);
  return reference::exclusive_scan_by_group(items, indices, op, init...);
}

/// The row-major matrix whose columns are `f` of those of `items`.
template <class T, class F>
std::vector<T> for_each_column(const std::vector<T>& items, std::size_t width, const F& f) {
  std::vector<T> results;
  for (std::size_t c = 0; c < width; ++c) {
    const std::vector<T> line = f(tabulate(items.size() / width, [&](std::size_t r) { return items[r * width + c]; }));
    results.resize(line.size() * width);
    for (std::size_t r = 0; r < line.size(); ++r) results[r * width + c] = line[r];
  }
  return results;
}

/// Checks a call with kMix by index, on random items.
testing::AssertionResult bins_follow_the_tree(const up::Queue& q, const std::vector<U32>& indices, std::size_t bins,
                                              Mixing call);

/// The same with a row for each index.
testing::AssertionResult bins_of_rows_follow_the_tree(const up::Queue& q, const std::vector<U32>& indices,
                                                      std::size_t bins, std::size_t width, Mixing call);

/// Checks a histogram into U32.
testing::AssertionResult is_counted(const up::Queue& q, const std::vector<U32>& indices, std::size_t bins);

}  // namespace conformance
