// Primitives over a whole array.

#include "runtime/job.hpp"

namespace upsweep::detail {

void submit(QueueState& queue, const Call& call) {
  const ir::Kind kind = kind_of(call.primitive);
  const bool is_exclusive = kind == ir::Kind::exclusive_scan;
  const bool wants_total = is_exclusive && call.outputs != kAnySize && call.outputs == call.inputs + 1;
  const std::size_t outputs = kind == ir::Kind::reduce ? 1 : call.inputs + (wants_total ? 1 : 0);
  check_sizes(queue, call, outputs, is_exclusive ? ", or one more for the total" : "");

  Trace trace(queue.device(), call.primitive, call.inputs, outputs);
  record_plainly(trace, call);
  launch(queue, call.primitive, std::array{prepare(trace, kind)});
}

}  // namespace upsweep::detail
