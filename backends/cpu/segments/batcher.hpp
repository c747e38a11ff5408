#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cpu/segments/lanes.hpp"
#include "cpu/segments/portions.hpp"
#include "cpu/trees/ragged.hpp"

namespace upsweep::cpu {

/// One thread's means to reduce or scan short segments, as many at a time as fit in its cache.
class Batcher {
 public:
  /// For portions of `all`.
  Batcher(Accumulators& accumulators, const Plan& plan, const Portion& all);

  void begin(const Portion& portion);
  /// Goes on through the portion, as far as the next segment that is too long for a batch, which it gives. Returns
  /// false at the portion's end.
  bool run_until_long(Piece& line);

 private:
  /// The items that some of a batch's segments cover without a gap. Only ranges need more than one.
  struct Run {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    std::size_t at = 0;  ///< Its place among the batch's items.
  };

  /// Adds segments straight from plain offsets, and returns false if none fits, or they are bad.
  bool add_plain_segments();
  /// Adds the segments that `offsets_` has read, and returns false at one that does not fit.
  template <bool HasIndices>
  bool add_segments();
  void skip(std::size_t segments, std::uint64_t items);
  /// Copies the run's items to their place in `staged_`.
  void stage(const Run& run);
  Columns load();
  /// Whether each item is a segment, and is its own result.
  [[nodiscard]] bool are_all_alone() const;
  /// The next batch's input, as far as it is worth prefetching.
  [[nodiscard]] Ahead ahead() const;
  void combine(Columns items);
  /// Has native code load and reduce the batch. Returns false where that would be slower, or meets a fault.
  [[nodiscard]] bool reduce_one_by_one() const;
  Columns find_results();
  void finish_batch();

  Accumulators& accumulators_;
  const Kernel& kernel_;
  std::size_t tile_;
  bool gathers_from_afar_;
  std::size_t most_items_;
  std::size_t most_segments_;
  Offsets offsets_;
  const PlainOffsets* plain_offsets_;  // null once they have proved bad
  std::optional<SegmentLanes> lanes_;
  std::optional<RaggedTree> tree_;  // without those
  Columns staged_;
  Columns results_;
  Columns seeds_;
  Columns start_;
  std::byte* plain_ = nullptr;

  Portion rest_;            // what is not yet in a batch
  Offsets::Some read_{};    // the next segments of that,
  std::size_t unused_ = 0;  // and how many
  Ragged batch_;
  std::size_t items_ = 0;  // the sum of its lengths
  Run run_;
};

}  // namespace upsweep::cpu
