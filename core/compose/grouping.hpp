// Bringing the items of each group together, by a stable sort of their keys.
#pragma once

#include <cstddef>
#include <span>

#include "compose/fold.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {

/// Each key stands for a row of `width` items, which is usually 1. Lone items move with their keys. Rows stay where
/// they are, and are then taken column by column.
class Grouping {
 public:
  /// Adds the sort. The keys have `key_fields`. The fold and its survey must outlive this.
  Grouping(Steps& steps, const Items& keys, std::span<const Type> key_fields, const Order& order, const Fold& fold,
           const Survey& survey, std::size_t width);

  [[nodiscard]] const Stash& keys() const { return keys_; }
  [[nodiscard]] std::size_t width() const { return width_; }

  /// An item of the row that the sort has put at `position`. The width is above 1.
  Refs item_at(Trace& trace, Index position, Index column) const;

  /// The same fold over the sorted items. A scan's results go back to where their items came from. It points to this.
  [[nodiscard]] Fold sorted_fold() const;

  /// Adds a reduce or scan of each run of keys that are equal by the order. See add_by_runs.
  void add_by_groups(Steps& steps, const Call* keys_out, std::size_t outputs, const View& count) const;

 private:
  Index origin(Trace& trace, Index position, Index column) const;
  Index origin_at_hand(Trace& trace) const;
  Refs input_at(Trace& trace, Index index) const;

  Ordering ordering_;
  const Fold& fold_;
  std::span<const Count> counts_;
  std::size_t width_;
  bool scans_;
  Stash keys_;
  Stash values_;
  Stash positions_;
};

}  // namespace upsweep::detail
