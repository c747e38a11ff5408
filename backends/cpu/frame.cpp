#include "cpu/frame.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "cpu/indexed.hpp"

namespace upsweep::cpu {

using Action = Routine::Action;

Frame::Frame(const Routine& routine, const Call& call, Arena& arena, std::size_t capacity)
    : routine_(routine), call_(call), values_(arena.take<std::byte*>(routine.node_count)) {
  const std::size_t room = (capacity / 64 + 1) * 64;  // keeps every register on a cache line
  auto* const registers = arena.take<std::byte>(routine.bytes_per_item * room);
  auto* singles = arena.take<std::uint64_t>(routine.uniform.size());
  for (const Routine::Step& step : routine.uniform) {
    values_[step.id] = step.broadcasts ? registers + step.place * room : reinterpret_cast<std::byte*>(singles++);
    execute(step, 0, 1, nullptr);
    if (step.broadcasts) step.moves.fill(values_[step.id], capacity);
  }
  for (const Routine::Step& step : routine.varying) {
    if (step.place != Routine::kNoRegister) values_[step.id] = registers + step.place * room;
  }
}

void Frame::run(std::uint64_t first, std::size_t count, std::byte* const* parameters) {
  for (const Routine::Step& step : routine_.varying) execute(step, first, count, parameters);
}

std::byte* Frame::stream_items(const Routine::Step& step, std::uint64_t first, std::size_t count) const {
  std::byte* const origin = address_of(call_.launch.buffers[step.node.number]);
  return step.reversed ? origin - (first + count) * step.moves.item_bytes : origin + first * step.moves.item_bytes;
}

void Frame::prefetch(std::uint64_t first, std::size_t count) const {
  for (const Routine::Step& step : routine_.reads) {
    if (first + count > call_.launch.buffers[step.node.number].count) return;
    const std::byte* const items = stream_items(step, first, count);
    for (std::size_t at = 0; at < count * step.moves.item_bytes; at += 64) __builtin_prefetch(items + at, 0, 2);
  }
}

[[gnu::always_inline]] inline void Frame::execute(const Routine::Step& step, std::uint64_t first, std::size_t count,
                                                  std::byte* const* parameters) {
  const backend::Launch& launch = call_.launch;
  const std::size_t size = step.moves.item_bytes;
  std::byte*& value = values_[step.id];
  const auto indexed = [&] {
    return IndexedAccess{launch, launch.buffers[step.node.number],
                         reinterpret_cast<const std::uint64_t*>(operand(step, ir::kIndexOperand)),
                         reinterpret_cast<const std::uint8_t*>(operand(step, ir::kMaskOperand)), count};
  };
  switch (step.action) {
    case Action::constant:
      std::memcpy(value, step.node.operands.data(), size);
      break;
    case Action::argument:
      std::memcpy(value, &launch.arguments[step.node.number], size);
      break;
    case Action::scalar:
      std::memcpy(value, address_of(launch.buffers[step.node.number]), size);
      break;
    case Action::parameter:
      value = parameters[step.node.number];
      break;
    case Action::index:
      std::iota(reinterpret_cast<std::uint64_t*>(value), reinterpret_cast<std::uint64_t*>(value) + count, first);
      break;
    case Action::point_at_stream:
      value = stream_items(step, first, count);
      break;
    case Action::copy_stream:
      if (step.reversed) {
        step.moves.reverse(stream_items(step, first, count), value, count);
      } else {
        std::memcpy(value, stream_items(step, first, count), count * size);
      }
      break;
    case Action::arithmetic: {
      std::byte* const a = operand(step, 0);
      step.arithmetic(value, a, operand(step, 1, a), operand(step, 2, a), count);
      break;
    }
    case Action::gather:
      gather(step.node.type, indexed(), operand(step, ir::kValueOperand), value);
      break;
    case Action::scatter:
      scatter(step.node.type, indexed(), operand(step, ir::kValueOperand));
      break;
    case Action::write_stream:
      write_stream(step, first, count);
      break;
  }
}

void Frame::write_stream(const Routine::Step& step, std::uint64_t first, std::size_t count) {
  const std::byte* items = values_[step.node.operands[ir::kValueOperand]];
  if (step.reversed) {
    step.moves.reverse(items, values_[step.id], count);
    items = values_[step.id];
  }
  if (call_.streaming != nullptr) {
    call_.streaming(stream_items(step, first, count), items, count * step.moves.item_bytes);
  } else {
    std::memmove(stream_items(step, first, count), items, count * step.moves.item_bytes);
  }
}

}  // namespace upsweep::cpu
