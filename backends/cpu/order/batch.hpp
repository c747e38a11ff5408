#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/order/port.hpp"

namespace upsweep::cpu {

/// Items that one thread puts in order within its cache.
class Batch {
 public:
  /// Where each of some lines starts, and where the last ends. The first is 0.
  using Bounds = std::span<const std::uint32_t>;

  Batch(Port& port, Arena& arena, std::size_t capacity);

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] Arrays items() const { return items_; }
  /// Room for a position for each item, unless all that is to be done is to sort bare keys.
  [[nodiscard]] std::uint32_t* picks() const { return picks_; }

  /// Sorts each line.
  void sort(Bounds bounds);
  void sort(std::size_t count);
  /// Merges the items before `middle` with those after. There must be some of each.
  void merge(std::size_t middle, std::size_t count);
  /// Whether item 1 goes before item 0.
  bool is_second_first();

  /// Puts the first `count` picks of some other items at position `at`.
  void take_picked(Arrays items, std::size_t count, std::size_t at);
  /// Replaces the items with the first `count` picks of them.
  void keep_picked(std::size_t count);

  /// Sets the item that `pick_contenders` compares with, until the next sort.
  void set_bar(std::size_t item);
  /// Picks, from up to a tile of items, all that go before the bar, and perhaps others. Returns how many.
  std::size_t pick_contenders(Arrays items, std::size_t count);

 private:
  friend class Merger;

  /// Each goes `gap` places further on than its item.
  void find_keys(std::size_t first, std::size_t end, std::size_t gap);
  void find_keys(std::size_t count) { find_keys(0, count, 0); }
  /// Sorts the picks from `first` on, by the key's words from `word` on. Those are still 0, 1, 2... if `is_whole`.
  void sort_picks(std::size_t first, Bounds bounds, std::size_t word, bool is_whole);
  /// Whether each item at `left` goes before the one at `right`. It takes up to a tile, after `find_keys`.
  const std::uint8_t* precedes(const std::uint32_t* left, const std::uint32_t* right, std::size_t count);

  Port& port_;
  const Ordering& ordering_;
  std::size_t capacity_;
  std::byte** items_;
  std::byte** keys_;
  std::uint32_t* picks_;
  std::uint64_t* packed_;
  std::byte* spare_;
  std::byte** pairs_;  // a tile of left operands of a comparison, and then of right ones
  std::byte** operands_;
  std::uint8_t* before_;
  std::uint64_t bar_ = 0;  // the first word of its key
};

}  // namespace upsweep::cpu
