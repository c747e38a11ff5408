#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/trees/accumulators.hpp"

namespace upsweep::cpu {

/// Sums up a stretch of items by the totals of its largest aligned blocks: one for each binary digit of its length.
/// It does so for several lines side by side, so each item, total and prefix is an array.
class TotalStack {
 public:
  /// The stretch never grows past `most_items`.
  TotalStack(Accumulators& accumulators, std::uint64_t most_items, std::size_t most_lines);

  void clear(std::size_t lines) {
    length_ = 0;
    lines_ = lines;
  }

  /// Goes on with the first `lines` only.
  void narrow(std::size_t lines) { lines_ = lines; }

  [[nodiscard]] std::uint64_t length() const { return length_; }

  /// Appends a block of 2^height items. The length must be a multiple of that. A total that `lasts` for as long as it
  /// is needed here is not copied.
  void push(unsigned height, Columns total, bool lasts = false);

  /// The total of the block that digit `height` of the length stands for.
  [[nodiscard]] Columns block(unsigned height) const { return blocks_[height]; }

  /// Folds the blocks from the left, starting from `seed` if `folds_seed`. An empty stretch gives `seed` either way.
  /// The result is valid until the next call.
  Columns fold(Columns seed, bool folds_seed);

  /// Writes what `fold` would give, in one step, to `out`. Call it after every push, and keep each result until the
  /// block that ends there has been merged. The first `unseeded` lines do not fold the seed.
  void extend(Columns seed, std::size_t unseeded, Columns out);

 private:
  [[nodiscard]] Columns room(unsigned height) const { return room_ + (height + 2) * pitch_; }
  [[nodiscard]] Columns spare(unsigned turn) const { return room_ + turn % 2 * pitch_; }

  Accumulators& accumulators_;
  std::size_t pitch_;
  Columns room_;       // two spares, used in turn, and then a total of each height
  Columns* blocks_;    // by height
  Columns* prefixes_;  // up to the end of each block
  std::size_t lines_;
  std::uint64_t length_ = 0;
};

}  // namespace upsweep::cpu
