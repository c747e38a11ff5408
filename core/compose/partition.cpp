#include <optional>

#include "compose/sort.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {

void submit_partition(QueueState& queue, const Sorting& sorting, const View& count) {
  const Call& call = sorting.items;
  check_sizes(queue, call, call.inputs);
  const Probe seen = probe(queue, call);
  Steps steps(queue, call.primitive);
  Items items = Items::of(call, sorting.item_bytes);
  std::optional<Stash> copy;
  if (seen.is_in_place) {
    copy.emplace(steps, seen.fields, call.inputs).add_filling(steps, call);
    items.load = copy->items().load;
  }

  const Ordering ordering(sorting.order);
  steps.add({ir::Kind::partition, call.inputs, call.inputs}, [&](Trace& trace) {
    Cargo(items, ordering, Cargo::whole_if_possible(items)).record(trace, storer_of(call));

    trace.begin(Stage::tally);
    set_cell(trace, count, Index(trace.own_index()));
  });
  if (call.inputs == 0) add_clearing(steps, Buffer<std::size_t>(count));
  steps.run();
}

}  // namespace upsweep::detail
