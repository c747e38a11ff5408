#include "compose/cargo.hpp"

#include <array>

#include "compose/accumulators.hpp"

namespace upsweep::detail {
namespace {

constexpr std::size_t kMostMovedKeyWords = 4;

}  // namespace

std::vector<Type> types_given(const Steps& steps, std::size_t count, const Loader& load) {
  Trace trace(steps.queue().device(), steps.primitive(), count, count);
  trace.begin(Stage::load);
  trace.end_with(load(trace));
  return steps.as_part_of_call([&] { return std::vector(trace.fields().begin(), trace.fields().end()); });
}

Refs Items::at(Trace& trace, Index position) const {
  trace.revisit(position.ref(), count);
  Refs item = load(trace);
  trace.leave();
  return item;
}

Refs Items::neighbour(Trace& trace, std::int8_t side) const {
  trace.shift_inputs(side);
  Refs item = load(trace);
  trace.shift_inputs(0);
  return item;
}

void Cargo::record(Trace& trace, const Storer& store) {
  record_loads(trace);
  record_order(trace);
  store(trace, stored_item(trace));
}

Ref Cargo::position(Trace& trace, const Items& items, std::size_t first) const {
  const Index index(trace.input_index(items.count, Direction::forward));
  return trace.cast((&items == second_ ? index + first : index).ref(),
                    position_type(items_.count + (second_ != nullptr ? second_->count : 0)));
}

Refs Cargo::handle(Trace& trace, const Items& items, std::size_t first) {
  Refs item = items.load(trace);
  if (form_ == Form::positions && ordering_.has_key()) {
    Refs key = ordering_.key(trace, item);
    handle_ = Handle::key;
    if (key.size() <= kMostMovedKeyWords) return key;
  } else if (form_ == Form::items || items.bytes + sizeof(std::size_t) <= ir::kMostMovedBytes) {
    return item;
  }
  handle_ = Handle::position;
  return {{position(trace, items, first)}, trace.memory()};
}

void Cargo::record_loads(Trace& trace) {
  const auto record_load = [&](Stage stage, const Items& items, std::size_t first) {
    trace.set_inputs(items.count);
    trace.begin(stage);
    trace.end_with(handle(trace, items, first));
    if (form_ == Form::positions && handle_ != Handle::position)
      trace.end_with(std::array{position(trace, items, first)});
  };
  record_load(Stage::load, items_, 0);
  if (second_ != nullptr) record_load(Stage::load_second, *second_, items_.count);
}

void Cargo::record_order(Trace& trace) const {
  trace.begin(Stage::order);
  const Refs first = trace.parameters();
  if (handle_ == Handle::key) {
    trace.end_with_order(std::span(first).first(first.size() - 1), ir::Order::key);
  } else if (handle_ == Handle::item && ordering_.has_key()) {
    trace.end_with_order(ordering_.key(trace, first), ordering_.form_for(first.size()));
  } else {
    const auto item_of = [&](const Refs& moved) {
      return handle_ == Handle::item ? Refs(moved, trace.memory()) : item_at(trace, moved.front());
    };
    const Refs a = item_of(first);
    const Refs b = item_of(trace.parameters());
    trace.end_with_order(std::array{ordering_.precedes(trace, a, b).ref()}, ir::Order::comparison);
  }
}

Index Cargo::stored_position(Trace& trace) {
  trace.begin(Stage::store);
  return Index(trace.cast(trace.parameters().back(), Type::u64));
}

Refs Cargo::stored_item(Trace& trace) const {
  if (form_ == Form::positions) return item_at(trace, stored_position(trace).ref());
  trace.begin(Stage::store);
  return trace.parameters();
}

Refs Cargo::item_at(Trace& trace, Ref position) const {
  const Index index(trace.cast(position, Type::u64));
  if (second_ == nullptr) return items_.at(trace, index);

  // Only the input that has the item is read, as the other's function might fault on what is not one of its own.
  Refs zeros(trace.memory());
  for (const Ref unused : items_.at(trace, index)) zeros.push_back(trace.constant(trace.type_of(unused), 0));
  AccumulatorVariable item(trace, zeros);
  when(index < items_.count, [&] { item.assign(items_.at(trace, index)); });
  when(index >= items_.count, [&] { item.assign(second_->at(trace, index - items_.count)); });
  return item.value();
}

}  // namespace upsweep::detail
