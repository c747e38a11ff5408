// Primitives over a whole array.

#include "runtime/job.hpp"

namespace upsweep::detail {

void submit(QueueState& queue, const Call& call) {
  Trace trace(queue.device(), call.primitive, call.inputs, checked_outputs(queue, call));
  record_plainly(trace, call);
  launch(queue, call.primitive, std::array{prepare(trace, kind_of(call.primitive))});
}

}  // namespace upsweep::detail
