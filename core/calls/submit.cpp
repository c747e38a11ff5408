// Primitives over a whole array.

#include "calls/steps.hpp"

namespace upsweep::detail {

void submit(QueueState& queue, const Call& call) {
  Steps steps(queue, call.primitive);
  steps.add({.kind = kind_of(call.primitive),
             .inputs = call.inputs,
             .outputs = checked_outputs(queue, call),
             .takes_count = true,
             .is_alone = true},
            [&](Trace& trace) { record_plainly(trace, call); });
  steps.run();
}

}  // namespace upsweep::detail
