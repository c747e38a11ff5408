#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/trees/accumulators.hpp"

namespace upsweep::cpu {

/// The trees over many short segments at once. Each segment is cut into whole groups of kGroupItems items and a short
/// one, and each group gets a lane. Plane m holds the mth item of every lane, so the lowest levels combine planes. The
/// whole groups' totals are the same problem again, for a smaller RaggedTree.
///
/// Lanes are sorted by length, so those that have an mth item lie side by side, and the operator sees no padding.
/// First come the bare ones, which have no prefix before them, in rising order. The others follow in falling order.
class RaggedTree {
 public:
  /// `most_items` bounds the sum of the lengths.
  RaggedTree(Accumulators& accumulators, std::size_t most_items, std::size_t most_segments);

  /// Writes a result for each segment.
  void reduce(Columns items, const Ragged& segments, Columns out);
  /// Writes the prefix that ends with each item, at that item's position.
  void scan(Columns items, const Ragged& segments, Columns out);

 private:
  struct Lanes {
    std::size_t first;
    std::size_t end;

    [[nodiscard]] std::size_t count() const { return end - first; }
  };

  /// A class of lanes is one length, from 0 to kGroupItems, of the bare ones or the others.
  static constexpr std::size_t kClasses = 2 * (kGroupItems + 1);
  template <class T>
  static constexpr T mirrored(T length) {
    return T{kClasses - 1} - length;
  }

  [[nodiscard]] Lanes bare(std::size_t shortest, std::size_t longest) const {
    return {firsts_[shortest], firsts_[longest + 1]};
  }
  [[nodiscard]] Lanes preceded(std::size_t shortest, std::size_t longest) const {
    return {firsts_[mirrored(longest)], firsts_[mirrored(shortest) + 1]};
  }
  [[nodiscard]] Lanes at_least(std::size_t length) const { return {firsts_[length], firsts_[mirrored(length) + 1]}; }
  [[nodiscard]] Columns plane(std::size_t number) const { return planes_ + number * pitch_; }

  /// Sorts the groups into lanes.
  void assign_lanes(const Ragged& segments);
  /// Also lists the segments of the level above.
  void assign_whole_groups(const Ragged& segments);
  /// Moves the lanes' items from an array to the planes from `planes` on, or back.
  void move(bool is_back, Columns array, Columns planes) const;
  /// Fills in `totals_`, and passes those of the whole groups up.
  void rise(Columns items);
  /// Leaves prefix m of the lanes that need it in plane m.
  void descend();
  void combine(Columns left, Columns right, Columns out, Lanes lanes);

  Accumulators& accumulators_;
  bool is_reduce_;
  std::size_t pitch_;
  Columns start_;
  /// Item m starts in plane m + 1, so no prefix overwrites a total that is still needed.
  Columns planes_;
  std::array<Columns, kGroupItems + 1> totals_;     // of the largest block that ends with each item
  std::array<std::size_t, kClasses + 1> firsts_{};  // the first lane of each class
  std::uint32_t* starts_;                           // by lane
  std::uint32_t* nodes_;                            // by lane: the place in `coarse_` of the prefix before it
  std::uint32_t* ends_;                             // by segment: the place in `planes_` of its last prefix
  std::uint32_t* longs_;                            // the segments that have a whole group
  Ragged above_;
  Columns group_totals_;  // each segment's, and then a gap, so that they line up with its prefixes in a scan
  Columns coarse_;
  RaggedTree* upper_ = nullptr;
};

}  // namespace upsweep::cpu
