// Primitives over a whole array.

#include "calls/steps.hpp"

namespace upsweep::detail {

void submit(QueueState& queue, const Call& call) {
  Steps steps(queue, call.primitive);
  steps.add({kind_of(call.primitive), call.inputs, checked_outputs(queue, call)},
            [&](Trace& trace) { record_plainly(trace, call); });
  steps.run();
}

}  // namespace upsweep::detail
