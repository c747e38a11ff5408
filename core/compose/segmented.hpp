// A reduce or scan of ragged segments, as one scan of the whole array. Each accumulator also says whether a segment
// starts within its items, and the operator then leaves out what came before. So the load is even, whatever the
// lengths.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compose/results.hpp"

namespace upsweep::detail {

/// Whether the item at hand starts its segment, and whether it ends it.
struct Edges {
  Value<bool> is_first;
  Value<bool> is_last;
};

/// What an empty segment gives: the call's init, or else its operator's identity.
class Seed {
 public:
  /// Looks for an identity only if `is_needed`, and throws if there is none.
  Seed(QueueState& queue, const Call& call, bool is_needed);

  Refs record(Trace& trace) const;

 private:
  const Call& call_;
  std::vector<ir::Node> identity_;
};

/// Records the kernel. A subclass says where the segments are, and where each one's result goes.
class SegmentedScan {
 public:
  SegmentedScan(const SegmentedScan&) = delete;
  SegmentedScan& operator=(const SegmentedScan&) = delete;
  virtual ~SegmentedScan() = default;

  Job prepare_job();

 protected:
  SegmentedScan(QueueState& queue, const Call& call, const Seed& seed);

  /// Also gives any `carried` values, which a reduce hands on from each segment's last item.
  virtual Edges find_edges(Index item, Refs& carried) = 0;
  /// Runs at a segment's last item. `rank` counts the segments before it, apart from empty ones.
  virtual void store_total(Index item, Index rank, std::span<const Ref> total, std::span<const Ref> carried) = 0;

  [[nodiscard]] Trace& trace() { return trace_; }
  [[nodiscard]] const Call& call() const { return call_; }

 private:
  template <class Mark>
  void record();
  Refs combine_unless(Value<bool> skips, std::span<const Ref> left, std::span<const Ref> right);

  const Call& call_;
  const Seed& seed_;
  Trace trace_;
};

}  // namespace upsweep::detail
