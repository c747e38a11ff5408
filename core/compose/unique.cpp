// A copy_if that compares each item with the one before it.

#include <upsweep/sets.hpp>

#include "compose/cargo.hpp"
#include "compose/copy_if.hpp"
#include "compose/ordering.hpp"

namespace upsweep::detail {

void submit_unique(QueueState& queue, const Sorting& sorting, const View& count) {
  const Call& call = sorting.items;
  check_sizes(queue, call, kAnySize);
  const Ordering ordering(sorting.order);
  const Filter starts_run = [&](Trace& trace) {
    Refs item = trace.invoke(call, Stage::load);
    const Refs previous = Items::of(call).neighbour(trace, -1);
    const Value<bool> is_first = Index(trace.own_index()) == constant<0U>;
    item.push_back((is_first || !ordering.ties(trace, previous, item)).ref());
    return item;
  };
  Steps steps(queue, call.primitive);
  add_copy_if(steps, call, starts_run, count);
  steps.run();
}

}  // namespace upsweep::detail
