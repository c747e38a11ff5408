// How a Trace records indices, reads and stores.

#include <fmt/core.h>

#include <utility>

#include "runtime/trace.hpp"

namespace upsweep::detail {

using ir::kNone;
using ir::Role;

Ref Trace::directed(Ref forward, std::size_t count, Direction direction) {
  return direction == Direction::forward ? forward
                                         : like_first(Op::subtract, {argument(Type::u64, count - 1), forward});
}

Ref Trace::input_index(std::size_t count, Direction direction) {
  check_size("input", count, inputs_);
  if (!visits_.empty()) return directed(visits_.back().position, count, direction);
  Ref index = add({Op::index, Type::u64});
  if (shift_ != 0) {
    const Ref edge = argument(Type::u64, shift_ < 0 ? 0 : count - 1);
    const Ref step = cast(operation(Op::not_equal, Type::boolean, std::array{index, edge}), Type::u64);
    index = like_first(shift_ < 0 ? Op::subtract : Op::add, {index, step});
  }
  return directed(index, count, direction);
}

Ref Trace::output_index(Direction direction) {
  if (visits_.empty()) return directed(add({Op::index, Type::u64}), outputs_, direction);
  return directed(visits_.back().position, visits_.back().count, direction);
}

void Trace::check_size(std::string_view what, std::size_t count, std::size_t expected) const {
  if (!visits_.empty()) expected = visits_.back().count;
  if (count == expected) return;
  fail(Errc::invalid_argument,
       fmt::format("the sizes differ: one {} has {} items and another has {}; slice them to one size", what, expected,
                   count));
}

Ref Trace::read(const View& view, Type type, Direction direction) {
  check_size("input", view.count, inputs_);
  if (!visits_.empty()) {
    // Only padding is ever out of range here, so it is no fault.
    return operation(Op::load, type, std::array{input_index(view.count, direction), constant(type, 0)},
                     slot_for({type, Role::gather}, {view}));
  }
  const ir::Slot slot{type, Role::read, direction == Direction::backward};
  return add(
      {Op::load, type, slot_for(slot, {.view = view, .reads_neighbours = shift_ != 0}), {kNone, kNone, kNone}, shift_});
}

void Trace::write(const View& view, Ref value, Direction direction) {
  check_size("output", view.count, outputs_);
  const Type type = type_of(value);
  Access access{.view = view, .is_output = true};
  if (visits_.empty()) {
    const auto slot = slot_for({type, Role::write, direction == Direction::backward}, std::move(access));
    add({Op::store, type, slot, {kNone, value.node, kNone}});
  } else {
    operation(Op::store, type, std::array{output_index(direction), value},
              slot_for({type, Role::scatter}, std::move(access)));
  }
}

Ref Trace::scalar(const View& view, Type type) {
  if (!view.storage) fail(Errc::invalid_argument, "a Scalar is empty; assign a result to it first");
  return add({Op::load, type, slot_for({type, Role::scalar}, {view})});
}

Ref Trace::gather(const View& view, Type type, Ref index, const Ref* fallback) {
  const auto slot = slot_for({type, Role::gather}, {view, is_own_index(index, view), is_in_region(), stores_allowed_});
  return add(
      {Op::load, type, slot, {cast(index, Type::u64).node, fallback != nullptr ? id_of(*fallback) : kNone, kNone}});
}

Ref Trace::scatter(Op op, const View& view, Ref index, Ref value) {
  if (!stores_allowed_) {
    fail(Errc::invalid_argument,
         fmt::format("up::{} was called from a pure function, which may run more than once an item; store only from "
                     "the function of for_each, map or sink",
                     op == Op::store ? "store" : "atomic_add"));
  }
  const Type type = type_of(value);
  const bool is_conditional = is_in_region() || op == Op::atomic_add;
  const auto slot = slot_for({type, Role::scatter}, {view, is_own_index(index, view), is_conditional, true});
  return operation(op, type, std::array{cast(index, Type::u64), value}, slot);
}

bool Trace::is_own_index(Ref index, const View& view) const {
  const std::size_t count = stage_ == Stage::load ? inputs_ : outputs_;
  ir::Node node = node_of(index);
  while (node.op == Op::to_integer && count <= ir::highest(node.type)) node = nodes_[node.operands[0]];
  return node.op == Op::index && count <= view.count;
}

std::uint16_t Trace::slot_for(ir::Slot slot, Access access) {
  const std::size_t number = table_.slot_for(slot, std::move(access));
  if (number == kMostSlots) {
    fail(Errc::unsupported,
         fmt::format("the call uses more than {} buffers and Scalar fields, which is the limit; split it over several "
                     "calls",
                     kMostSlots));
  }
  return static_cast<std::uint16_t>(number);
}

}  // namespace upsweep::detail
