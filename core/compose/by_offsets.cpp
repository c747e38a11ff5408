// Segments between offsets. The kernel checks each as it comes to it, and takes a bad one as empty.

#include "compose/offsets.hpp"
#include "compose/segments.hpp"

namespace upsweep::detail {
namespace {

Bounds checked_bounds(Trace& trace, const Items& offsets, std::size_t items, Index segment) {
  const Index next = segment + constant<1U>;
  const Index start = offset_at(trace, offsets, segment);
  const Index stop = offset_at(trace, offsets, next);
  const Value<bool> starts_late = segment == constant<0U> && start != constant<0U>;
  when(starts_late, [&] { trace.fault(ir::Cause::bad_offset, segment.ref(), start.ref()); });
  const Value<bool> is_bad = check_offset(trace, offsets.count, items, next, stop, start) || starts_late;
  return {min(start, items), select(is_bad, constant<0U>, stop - start)};
}

}  // namespace

void submit_by_offsets(QueueState& queue, const Call& call, const Call& offsets) {
  check_offset_count(queue, offsets);
  const std::size_t count = offsets.inputs - 1;
  const std::size_t outputs = is_scan(call.primitive) ? call.inputs : count;
  check_sizes(queue, call, outputs, is_scan(call.primitive) ? "" : ", one for each segment");

  Steps steps(queue, call.primitive);
  const auto bounds = [&](Trace& trace, Index segment) {
    return checked_bounds(trace, Items::of(offsets), call.inputs, segment);
  };
  add_segmented(steps, {call.inputs, count, bounds}, outputs, Fold::of(call));
  if (outputs == 0 || count == 0) {
    steps.add({ir::Kind::map, offsets.inputs, offsets.inputs}, [&](Trace& trace) {
      trace.begin(Stage::store);
      check_offset_at_hand(trace, offsets, call.inputs);
    });
  }
  steps.run();
}

}  // namespace upsweep::detail
