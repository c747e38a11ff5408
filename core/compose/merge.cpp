#include "compose/sort.hpp"

namespace upsweep::detail {

void add_merge(Steps& steps, const Items& a, const Items& b, const Ordering& ordering, const Storer& store) {
  Cargo cargo(a, ordering, Cargo::whole_if_possible(a), &b);
  steps.add({ir::Kind::merge, a.count, a.count + b.count}, [&](Trace& trace) { cargo.record(trace, store); });
}

void submit_merge(QueueState& queue, const Sorting& sorting, const Call& second) {
  Call both = sorting.items;
  check_sizes(queue, both, kAnySize);
  check_sizes(queue, second, kAnySize);
  both.inputs += second.inputs;
  check_sizes(queue, both, both.inputs, ", as many as both inputs have");

  Steps steps(queue, both.primitive);
  add_merge(steps, Items::of(sorting.items, sorting.item_bytes), Items::of(second, sorting.item_bytes),
            Ordering(sorting.order), storer_of(both));
  steps.run();
}

}  // namespace upsweep::detail
