#pragma once

#include <cstdint>

#include "cpu/accumulators.hpp"

namespace upsweep::cpu {

/// Sums up a stretch of items by the totals of its largest aligned blocks: one for each binary digit of its length.
class Carry {
 public:
  /// The stretch never grows past `most_items`.
  Carry(Accumulators& accumulators, std::uint64_t most_items);

  void clear() { length_ = 0; }
  [[nodiscard]] std::uint64_t length() const { return length_; }

  /// Appends a block of 2^height items. The length must be a multiple of that.
  void push(unsigned height, Columns total);

  /// The total of the block that digit `height` of the length stands for.
  [[nodiscard]] Columns block(unsigned height) const { return blocks_ + height; }

  /// Folds the blocks from the left, starting from `seed` if `folds_seed`. An empty stretch gives `seed` either way.
  void fold(Columns seed, bool folds_seed, Columns out);

 private:
  Accumulators& accumulators_;
  Columns blocks_;
  Columns spare_;  // two, used in turn
  std::uint64_t length_ = 0;
};

}  // namespace upsweep::cpu
