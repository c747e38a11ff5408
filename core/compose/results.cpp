#include "compose/results.hpp"

#include <cstdint>

namespace upsweep::detail {

void store_at(Trace& trace, const Call& call, Index position, std::size_t count, std::span<const Ref> values) {
  trace.visit(position.ref(), count);
  trace.invoke(call, Stage::store, values);
  trace.leave();
}

void fault_if(Trace& trace, Value<bool> condition, ir::Cause cause, Index index, Index count) {
  cond(condition, [&] {
    trace.operation(Op::fault, Type::boolean, std::array{index.ref(), count.ref()}, static_cast<std::uint16_t>(cause));
  });
}

void store_ranked(Trace& trace, const Call& call, Index rank, std::span<const Ref> values) {
  if (call.outputs != kAnySize) fault_if(trace, rank >= call.outputs, ir::Cause::too_many_results, rank, call.outputs);
  store_at(trace, call, rank, call.outputs == kAnySize ? call.inputs : call.outputs, values);
}

void store_no_count(QueueState& queue, const View& count) {
  const auto trace = [&](Stage /*store*/) { Buffer<std::size_t>(count).receive(constant<0U>, Direction::forward); };
  submit(queue, describe(Primitive::evaluate, 1, 1, trace));
}

}  // namespace upsweep::detail
