// Segments between offsets. The kernel checks each as it comes to it, and takes a bad one as empty.

#include <array>

#include "compose/offsets.hpp"
#include "compose/segments.hpp"

namespace upsweep::detail {
namespace {

Ref checked_length(Trace& trace, std::span<const Ref> operands) {
  const Index segment(operands[0]);
  const Index start(operands[1]);
  const Index stop(operands[2]);
  const Value<bool> starts_late = segment == constant<0U> && start != constant<0U>;
  when(starts_late, [&] { trace.fault(ir::Cause::bad_offset, segment.ref(), start.ref()); });
  const Value<bool> is_bad =
      check_offset(trace, Index(operands[3]), Index(operands[4]), segment + constant<1U>, stop, start);
  return Index(select(is_bad || starts_late, constant<0U>, stop - start)).ref();
}

// A small call is bound by the host, so this records as little as it can.
Bounds checked_bounds(Trace& trace, const Items& offsets, std::size_t items, Index segment) {
  const Ref start = offset_at(trace, offsets, segment).ref();
  const Index next(trace.like_first(Op::add, {segment.ref(), trace.constant(Type::u64, 1)}));
  const std::array operands{segment.ref(), start, offset_at(trace, offsets, next).ref(),
                            trace.argument(Type::u64, offsets.count - 1), trace.argument(Type::u64, items)};
  return {Index(trace.like_first(Op::min, {start, operands.back()})),
          Index(trace.call(ir::Subroutine::segment_length, operands,
                           [](Trace& own, auto passed) { return checked_length(own, passed); }))};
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
