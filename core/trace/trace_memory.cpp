// How a Trace records indices, reads and stores.

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "trace/strides.hpp"
#include "trace/trace.hpp"

namespace upsweep::detail {

namespace {

using ir::Cause;
using ir::kNone;
using ir::Role;

std::span<const Member> members_of(Format format) { return {format.members, format.count}; }

/// Enough of one number's format to give it a slot.
Format lone(Type type) { return {nullptr, 0, static_cast<std::uint16_t>(ir::size_of(type))}; }

ir::Slot slot_of(Format format, Role role) {
  const bool has_members = format.members != nullptr && format.bytes != ir::size_of(format.members[0].type);
  return {.item_bytes = format.bytes, .role = role, .has_members = has_members};
}

}  // namespace

Ref Trace::directed(Ref forward, std::size_t count, Direction direction) {
  return direction == Direction::forward ? forward
                                         : like_first(Op::subtract, {argument(Type::u64, count - 1), forward});
}

std::size_t Trace::stream_size(bool writes) const {
  if (!visits_.empty()) return visits_.back().count;
  return writes ? window().outputs : window().inputs;
}

Ref Trace::position() {
  if (const auto visited = visits_.empty() ? std::nullopt : visits_.back().position) return *visited;
  const auto moved = [&](Ref index, std::size_t items) {
    return like_first(Op::add, {index, argument(Type::u64, items)});
  };
  Ref index = window_ ? moved(own_index(), window().first) : own_index();
  if (shift_ != 0) {
    const Ref edge = argument(Type::u64, shift_ < 0 ? 0 : window().inputs - 1);
    const Ref step = cast(operation(Op::not_equal, Type::boolean, std::array{index, edge}), Type::u64);
    index = like_first(shift_ < 0 ? Op::subtract : Op::add, {index, step});
  }
  return visits_.empty() ? index : moved(index, visits_.back().first);
}

View Trace::windowed(const View& view, Format format, std::size_t count, Direction direction) const {
  const std::size_t before = direction == Direction::forward ? skipped() : view.count - skipped() - count;
  return {view.storage, view.offset + before * format.bytes, count};
}

Ref Trace::input_index(std::size_t count, Direction direction) {
  check_size(count, false);
  return directed(position(), count, direction);
}

Ref Trace::output_index(Direction direction) { return directed(position(), stream_size(true), direction); }

Ref Trace::is_last_item() {
  const ir::Id index = own_index().node;
  const Ref last = has_count() ? like_first(Op::subtract, {count(false), constant(Type::u64, 1)})
                               : argument(Type::u64, outputs_ - 1);
  return add({Op::equal, Type::boolean, ir::kOnlyAtLastItem, {index, last.node, kNone}});
}

void Trace::check_size(std::size_t count, bool writes) const {
  if (count == stream_size(writes)) return;
  fail(Errc::invalid_argument,
       fmt::format("the sizes differ: one {} has {} items and another has {}; slice them to one size",
                   writes ? "output" : "input", stream_size(writes), count));
}

[[gnu::always_inline]] inline Ref Trace::load(ir::Node node) {
  if (node.type != Type::boolean) return add(node);
  node.type = Type::u8;
  ir::Id& fallback = node.operands[ir::kValueOperand];
  if (fallback != kNone) fallback = add({Op::to_integer, Type::u8, 0, {fallback, kNone, kNone}}).node;
  return cast(add(node), Type::boolean);
}

void Trace::read(const View& view, Format format, Direction direction, Ref* item) {
  check_size(view.count, false);
  const bool is_stream = has_streams();
  const auto slot =
      is_stream
          ? slot_for(format, Role::read,
                     {.view = windowed(view, format, inputs_, direction), .reads_neighbours = shift_ != 0}, direction)
          : visited_slot(format, Role::gather, {view}, direction);
  const ir::Id index = is_stream ? kNone : id_of(input_index(view.count, direction));
  for (const auto [type, offset] : members_of(format)) {
    // Only padding is ever out of range on a visit, so that is no fault.
    *item++ = is_stream ? load({Op::load, type, slot, {kNone, kNone, kNone}, shift_, {}, offset})
                        : load({Op::load, type, slot, {index, constant(type, 0).node, kNone}, 0, Cause::read, offset});
  }
}

void Trace::write(const View& view, Format format, const Ref* item, Direction direction) {
  check_size(view.count, true);
  Access access{.view = has_streams() ? windowed(view, format, outputs_, direction) : view, .is_output = true};
  if (has_streams()) {
    add_stores(slot_for(format, Role::write, std::move(access), direction), format, kNone, item, Cause::store);
  } else {
    add_stores(visited_slot(format, Role::scatter, std::move(access), direction), format,
               id_of(output_index(direction)), item, Cause::none);
  }
}

Ref Trace::scalar(const View& view, Type type) {
  if (!view.storage) fail(Errc::invalid_argument, "a Scalar is empty; assign a result to it first");
  return load({Op::load, type, slot_for(lone(type), Role::scalar, {view})});
}

void Trace::gather(const View& view, Format format, Ref index, const Ref* fallback, Ref* item, Cause cause) {
  const auto slot = slot_for(format, Role::gather, {view, is_own_index(index, view), is_in_region(), stores_allowed_});
  const ir::Id position = cast(index, Type::u64).node;
  for (const auto [type, offset] : members_of(format)) {
    *item++ = load(
        {Op::load, type, slot, {position, fallback != nullptr ? id_of(*fallback++) : kNone, kNone}, 0, cause, offset});
  }
}

void Trace::scatter(const View& view, Format format, Ref index, const Ref* item, Cause cause) {
  count_store("store");
  const auto slot = slot_for(format, Role::scatter, {view, is_own_index(index, view), is_in_region(), true});
  add_stores(slot, format, cast(index, Type::u64).node, item, cause);
}

Ref Trace::atomic(Op op, const View& view, Ref index, const Ref* operands) {
  count_store(ir::name_of_atomic(op));
  const Type type = type_of(operands[0]);
  const ir::Id expected = op == Op::atomic_compare_exchange ? id_of(operands[1]) : kNone;
  const auto slot = slot_for(lone(type), Role::scatter, {view, is_own_index(index, view), true, true});
  return add({op, type, slot, {cast(index, Type::u64).node, operands[0].node, expected}, 0, Cause::store});
}

void Trace::fault(Cause cause, Ref index, Ref count) {
  add({Op::fault, Type::boolean, 0, {id_of(index), id_of(count), kNone}, 0, cause});
}

void Trace::count_store(std::string_view name) {
  ++stores_;
  if (stores_allowed_) return;
  fail(Errc::invalid_argument,
       fmt::format("up::{} was called from a pure function, which may run more than once an item; store only from "
                   "the function of for_each, map or sink",
                   name));
}

// A struct's padding is stored too, as zeros, so that every byte of a result is the same on every device.
void Trace::add_stores(std::uint16_t slot, Format format, ir::Id index, const Ref* item, Cause cause) {
  const auto members = members_of(format);
  for (const auto [type, offset] : members)
    add({Op::store, type, slot, {index, id_of(*item++), kNone}, 0, cause, offset});
  if (format.count == 1 && format.bytes == ir::size_of(members[0].type)) return;

  const auto is_gap = [&](std::size_t first, std::size_t size) {
    return first % size == 0 && format.bytes % size == 0 && first < format.bytes &&
           std::ranges::none_of(
               members, [&](Member m) { return m.offset < first + size && first < m.offset + ir::size_of(m.type); });
  };
  for (std::uint16_t at = 0; at < format.bytes; ++at) {
    for (const Type type : {Type::u32, Type::u16, Type::u8}) {
      if (!is_gap(at, ir::size_of(type))) continue;
      add({Op::store, type, slot, {index, constant(type, 0).node, kNone}, 0, cause, at});
      at += static_cast<std::uint16_t>(ir::size_of(type) - 1);
      break;
    }
  }
}

bool Trace::is_own_index(Ref index, const View& view) const {
  if (stage_ == Stage::offset) return false;  // its index is a segment's
  const std::size_t count = stage_ == Stage::store ? outputs_ : inputs_;
  ir::Node node = node_of(index);
  while (node.op == Op::to_integer && count <= ir::highest(node.type)) node = nodes_[node.operands[0]];
  return node.op == Op::index && count <= view.count;
}

std::uint16_t Trace::slot_for(Format format, Role role, Access&& access, Direction direction) {
  ir::Slot slot = slot_of(format, role);
  slot.reversed = direction == Direction::backward;
  return slot_for(slot, std::move(access));
}

std::uint16_t Trace::visited_slot(Format format, Role role, Access&& access, Direction direction) {
  ir::Slot slot = slot_of(format, role);
  if (const Visit& visit = visits_.back(); direction == Direction::forward) {
    access.footprint = visit.footprint;
    access.row_length = visit.row_length;
    if (!is_in_region()) std::tie(slot.strided, slot.run) = std::pair(visit.strided, visit.run);
  } else {
    access.footprint = footprint_along(*this, visit.footprint, static_cast<std::int64_t>(visit.count) - 1, -1);
  }
  return slot_for(slot, std::move(access));
}

std::uint16_t Trace::slot_for(const ir::Slot& slot, Access&& access) {
  const std::size_t number = table_.slot_for(slot, std::move(access));
  if (table_.buffers() > ir::kMostBuffers) {
    fail(Errc::unsupported,
         fmt::format("the call uses more than {} buffers and Scalar fields, which is the limit; split it over several "
                     "calls",
                     ir::kMostBuffers));
  }
  return static_cast<std::uint16_t>(number);
}

}  // namespace upsweep::detail
