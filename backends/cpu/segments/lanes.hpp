#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/trees/accumulators.hpp"

namespace upsweep::cpu {

/// Does what a RaggedTree would, for a kernel that has RaggedSteps. Each segment gets a lane. In a scan, so does each
/// further group of kLaneItems, and the groups' totals are segments in turn. Long segments go one by one, through
/// primitives/direct.cpp.
///
/// Segments need room for kLaneItems more, and items and results for kSlack more.
class SegmentLanes {
 public:
  static constexpr std::size_t kSlack = 2 * std::size_t{kLaneItems};

  /// `most_items` bounds the sum of the lengths.
  SegmentLanes(Accumulators& accumulators, std::size_t most_items);

  /// `total` is the sum of the lengths. It spoils the segments.
  void reduce(Columns items, const Ragged& segments, std::size_t total, Columns out, Ahead ahead);
  /// Writes the prefix that ends with each item, at that item's position, and anything between segments. None goes
  /// past `end`.
  void scan(Columns items, const Ragged& segments, std::uint32_t end, Columns out, Ahead ahead);

 private:
  [[nodiscard]] std::byte* at(Columns array) const { return accumulators_.address(array, 0); }

  Accumulators& accumulators_;
  const Kernel& kernel_;
  const RaggedSteps& steps_;
  Columns start_;
  std::uint32_t* listed_;
  std::uint32_t* groups_;  // where each starts
  Ragged above_;           // for each listed segment, its part of `totals_`
  Columns totals_;
  Columns prefixes_;
};

}  // namespace upsweep::cpu
