#include "compose/results.hpp"

namespace upsweep::detail {

void store_at(Trace& trace, const Call& call, Index position, std::span<const Ref> values) {
  trace.visit(position.ref(), call.outputs == kAnySize ? call.inputs : call.outputs);
  trace.invoke(call, Stage::store, values);
  trace.leave();
}

void set_cell(Trace& trace, const View& cell, Index value) {
  trace.visit(trace.constant(Type::u64, 0), 1);
  Buffer<std::size_t>(cell).receive(value, Direction::forward);
  trace.leave();
}

void store_count(Trace& trace, const View& cell, Index count, std::size_t room, const InlineFunction<void()>& also) {
  when(Value<bool>(trace.is_last_item()), [&] {
    set_cell(trace, cell, count);
    if (also) also();
    if (room == kAnySize) return;
    when(count > room, [&] { trace.fault(ir::Cause::too_many_results, count.ref(), Index(room).ref()); });
  });
}

void add_clearing(Steps& steps, const Buffer<std::size_t>& words) {
  steps.add({ir::Kind::map, words.size(), words.size()}, [&](Trace& trace) {
    trace.begin(Stage::store);
    words.receive(constant<0U>, Direction::forward);
  });
}

}  // namespace upsweep::detail
