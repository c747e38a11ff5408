// The host reference, on all cores.
#pragma once

#include <cstddef>
#include <ranges>
#include <upsweep/reference.hpp>
#include <vector>

#include "host.hpp"

namespace bench {

namespace reference = upsweep::reference;

/// A view of `item(i)`, from `begin` to `end`.
template <class Item>
auto tabulate(std::size_t begin, std::size_t end, const Item& item) {
  return std::views::iota(begin, end) | std::views::transform(item);
}

/// The total of each block of `item(i)`.
template <class Item, class Op>
auto block_totals(std::size_t count, const Item& item, const Op& op) {
  std::vector<decltype(item(count))> totals(block_count(count));
  for_each_block(count, [&](std::size_t begin, std::size_t end) {
    totals[begin / kBlockItems] = reference::reduce(tabulate(begin, end, item), op);
  });
  return totals;
}

/// The reference's inclusive scan of each `item(i)`, on all cores, given to `put(i, prefix)`. In the tree order, an
/// aligned block that starts from the prefix before it gives the bits of the whole array's scan, except at its last
/// item, which the scan of the blocks' totals gives.
template <class Item, class Op, class Put>
void scan_in_blocks(std::size_t count, const Item& item, const Op& op, const Put& put) {
  using A = decltype(item(count));
  std::vector<A> ends;
  if (count >= kBlockItems) ends = reference::inclusive_scan(block_totals(count, item, op), op);
  for_each_block(count, [&](std::size_t begin, std::size_t end) {
    const std::size_t index = begin / kBlockItems;
    const auto items = tabulate(begin, end, item);
    std::vector<A> block =
        index == 0 ? reference::inclusive_scan(items, op) : reference::inclusive_scan(items, op, ends[index - 1]);
    if (block.size() == kBlockItems) block.back() = ends[index];
    for (std::size_t i = begin; i < end; ++i) put(i, block[i - begin]);
  });
}

}  // namespace bench
