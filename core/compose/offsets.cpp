#include "compose/offsets.hpp"

namespace upsweep::detail {

void check_offset_count(const QueueState& queue, const Call& offsets) {
  if (offsets.inputs == 0) refuse(queue, offsets, "there are no offsets; give one more than there are segments");
  check_sizes(queue, offsets, kAnySize);
}

Index offset_at(Trace& trace, const Call& offsets, Index position) {
  trace.visit(position.ref(), offsets.inputs);
  const Index offset(trace.invoke(offsets, Stage::load).front());
  trace.leave();
  return offset;
}

std::pair<Index, Index> offset_and_previous(Trace& trace, const Call& offsets) {
  const Index offset(trace.invoke(offsets, Stage::load).front());
  trace.shift_inputs(-1);
  const Index previous(trace.invoke(offsets, Stage::load).front());
  trace.shift_inputs(0);
  return {offset, previous};
}

CheckedOffset::CheckedOffset(Trace& trace, const Call& offsets, std::size_t items, Index at, Index offset,
                             Index previous)
    : is_first(at == constant<0U>),
      is_last(at == offsets.inputs - 1),
      is_bad(offset < previous || offset > items || (is_first && offset != constant<0U>) ||
             (is_last && offset != items)) {
  when(is_bad, [&] { trace.fault(ir::Cause::bad_offset, at.ref(), offset.ref()); });
}

}  // namespace upsweep::detail
