#include "compose/results.hpp"

namespace upsweep::detail {

void store_at(Trace& trace, const Call& call, Index position, std::size_t count, std::span<const Ref> values,
              ir::Cause cause) {
  trace.visit(position.ref(), count, cause);
  trace.invoke(call, Stage::store, values);
  trace.leave();
}

void store_ranked(Trace& trace, const Call& call, Index rank, std::span<const Ref> values) {
  store_at(trace, call, rank, call.outputs == kAnySize ? call.inputs : call.outputs, values,
           call.outputs < call.inputs ? ir::Cause::too_many_results : ir::Cause::none);
}

void store_count(Trace& trace, const View& cell, Index count) {
  cond(Index(trace.output_index(Direction::forward)) == trace.outputs() - 1, [&] {
    trace.visit(trace.constant(Type::u64, 0), 1, ir::Cause::none);
    Buffer<std::size_t>(cell).receive(count, Direction::forward);
    trace.leave();
  });
}

void store_no_count(QueueState& queue, const View& count) {
  const auto trace = [&](Stage /*store*/) { Buffer<std::size_t>(count).receive(constant<0U>, Direction::forward); };
  submit(queue, describe(Primitive::evaluate, 1, 1, trace));
}

}  // namespace upsweep::detail
