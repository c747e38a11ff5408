#include "compose/stash.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/packing.hpp"

namespace upsweep::detail {

Probe probe(QueueState& queue, const Call& call) {
  const std::size_t outputs = call.outputs == kAnySize ? call.inputs : call.outputs;
  Trace trace(queue.device(), call.primitive, call.inputs, outputs);
  record_stage(trace, call, Stage::load);
  record_stage(trace, call, Stage::store);
  validate(trace, ir::Kind::map);
  return queue.device().call(name_of(call.primitive), [&] {
    return Probe{{trace.fields().begin(), trace.fields().end()},
                 is_in_place(trace.slots(), trace.accesses()),
                 {trace.counts().begin(), trace.counts().end()}};
  });
}

Stash::Stash(Steps& steps, std::span<const Type> fields, std::size_t count, Life life)
    : fields_(static_cast<std::uint16_t>(fields.size())) {
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  steps.as_part_of_call([&] {
    members_ = std::make_shared<Member[]>(fields.size());  // NOLINT(modernize-avoid-c-arrays)
    for (const std::size_t f : ir::widest_first(fields)) {
      members_.get()[f] = {fields[f], static_cast<std::uint16_t>(bytes)};
      bytes += size_of(fields[f]);
      alignment = std::max(alignment, size_of(fields[f]));
    }
    bytes = (bytes + alignment - 1) / alignment * alignment;
    if (bytes <= UINT16_MAX) return;
    throw Error(Errc::unsupported, fmt::format("an item has {} bytes, and the limit is {}", bytes, UINT16_MAX));
  });
  item_bytes_ = static_cast<std::uint16_t>(bytes);
  view_.count = count;
  if (count == 0) return;
  view_.storage = steps.as_part_of_call([&] {
    return life == Life::lasting ? steps.queue().allocate(count * bytes) : steps.queue().temporary(count * bytes);
  });
}

Items Stash::items() const {
  return {size(), item_bytes_, [this](Trace& trace) { return read(trace); }};
}

Storer Stash::storer() const {
  return [this](Trace& trace, std::span<const Ref> item) { write(trace, item); };
}

Refs Stash::read(Trace& trace) const {
  Refs item(fields_, trace.memory());
  trace.read(view_, format(), Direction::forward, item.data());
  return item;
}

void Stash::write(Trace& trace, std::span<const Ref> item) const {
  trace.write(view_, format(), item.data(), Direction::forward);
}

Refs Stash::at(Trace& trace, Index position) const {
  trace.visit(position.ref(), size());
  Refs item = read(trace);
  trace.leave();
  return item;
}

void Stash::set(Trace& trace, Index position, std::span<const Ref> item) const {
  trace.allow_stores(true);
  trace.scatter(view_, format(), position.ref(), item.data(), ir::Cause::none);
}

Stash Stash::slice(std::size_t first, std::size_t count) const {
  Stash part = *this;
  part.view_ = {view_.storage, view_.offset + first * item_bytes_, count};
  return part;
}

void Stash::add_filling(Steps& steps, const Call& call) const {
  steps.add({ir::Kind::map, call.inputs, call.inputs}, [&](Trace& trace) {
    trace.begin(Stage::store);
    write(trace, trace.invoke(call, Stage::load));
  });
}

void Stash::add_copying(Steps& steps, const Storer& store) const {
  steps.add({ir::Kind::map, size(), size()}, [&](Trace& trace) {
    trace.begin(Stage::store);
    store(trace, read(trace));
  });
}

}  // namespace upsweep::detail
