#pragma once

#include <array>
#include <cstddef>

#include "cpu/trees/accumulators.hpp"
#include "cpu/trees/total_stack.hpp"

namespace upsweep::cpu {

/// Some levels of the tree over an array, worked out a whole level at a time. Every step is then element-wise, so any
/// operator vectorises. Level h has `count >> h` totals and one more prefix than that.
///
/// The array may stand for several lines side by side. Each item, total and prefix is then a run of accumulators.
class Levels {
 public:
  Levels(Accumulators& accumulators, std::size_t capacity, unsigned height, std::size_t most_lines = 1);

  void lower_to(unsigned height) { height_ = height; }

  /// Writes the `count >> height` totals of the top level. Without `top`, only prepares for `descend`.
  void rise(Columns items, std::size_t count, const Columns* top, std::size_t lines = 1);

  /// After `rise`: appends the blocks that did not reach the top level. Each item stands for 2^item_height of the
  /// stack's.
  void push_remainder(TotalStack& stack, unsigned item_height) const;

  /// After `rise`: turns the top level's prefixes into the `count + 1` prefixes of the items. Without `has_first`, the
  /// first prefix stands for nothing and is only copied.
  void descend(Columns top, bool has_first, Columns out);

 private:
  struct Level {
    Columns totals;
    std::size_t count;
    std::size_t offset;  // of this level's share of evens_, and of the next level's totals and prefixes
    unsigned height;
    bool is_fused;
  };

  Accumulators& accumulators_;
  unsigned height_;
  Columns totals_;  // on the way down, each level's prefixes take their place
  Columns evens_;
  Columns odds_;
  std::array<Level, 16> levels_;
  std::size_t lines_ = 1;
  std::size_t level_count_ = 0;
};

}  // namespace upsweep::cpu
