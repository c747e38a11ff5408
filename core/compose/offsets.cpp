#include "compose/offsets.hpp"

namespace upsweep::detail {

void check_offset_count(const QueueState& queue, const Call& offsets) {
  if (offsets.inputs == 0) refuse(queue, offsets, kNoOffsets);
  check_sizes(queue, offsets, kAnySize);
}

Value<bool> check_offset(Trace& trace, Index last, Index items, Index at, Index offset, Index previous) {
  const Value<bool> is_bad = offset < previous || offset > items || (at == constant<0U> && offset != constant<0U>) ||
                             (at == last && offset != items);
  when(is_bad, [&] { trace.fault(ir::Cause::bad_offset, at.ref(), offset.ref()); });
  return is_bad;
}

Value<bool> check_offset_at_hand(Trace& trace, const Call& offsets, std::size_t items) {
  const Index offset(trace.invoke(offsets, Stage::load).front());
  const Index previous(Items::of(offsets).neighbour(trace, -1).front());
  return check_offset(trace, offsets.inputs - 1, items, Index(trace.own_index()), offset, previous);
}

}  // namespace upsweep::detail
