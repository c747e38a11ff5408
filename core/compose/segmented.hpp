// A reduce or scan of ragged segments, as one scan of the whole array. The last item of each segment is flagged, and
// the operator leaves out what came before a flag. So the load is even, whatever the lengths.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compose/results.hpp"

namespace upsweep::detail {

/// What an empty segment gives: the call's init, or else its operator's identity.
class EmptyResult {
 public:
  /// Looks for an identity only if `is_needed`, and throws if there is none.
  EmptyResult(QueueState& queue, const Call& call, bool is_needed);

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

  void add_to(Steps& steps);

 protected:
  SegmentedScan(const Call& call, const EmptyResult& empty) : call_(call), empty_(empty) {}

  virtual Value<bool> starts_segment(Index item) = 0;
  /// It may give either answer for the last item. Also gives any `carried` values, which a reduce hands on from each
  /// segment's last item.
  virtual Value<bool> ends_segment(Index item, Refs& carried) = 0;
  /// Runs at a segment's last item. `rank` counts the segments before it, apart from empty ones.
  virtual void store_total(Index item, Index rank, std::span<const Ref> total, std::span<const Ref> carried) = 0;

  [[nodiscard]] Trace& trace() { return *trace_; }
  [[nodiscard]] const Call& call() const { return call_; }

 private:
  void record();
  /// Returns how many fields the user's accumulator has.
  std::size_t record_load();
  void record_combine(std::size_t fields);
  void record_store(std::size_t fields);
  Refs combine_unless(Value<bool> skips, std::span<const Ref> left, std::span<const Ref> right);

  const Call& call_;
  const EmptyResult& empty_;
  Trace* trace_ = nullptr;  // while it records
};

}  // namespace upsweep::detail
