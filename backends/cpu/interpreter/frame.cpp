#include "cpu/interpreter/frame.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace upsweep::cpu {
namespace {

using Action = Routine::Action;

/// The items that finish a loop together, once few are left in it.
constexpr std::size_t kBlockItems = 32;
/// A turn of such a block takes about as long as one of so many items of a whole tile.
constexpr std::size_t kItemsForABlock = 128;
constexpr std::size_t kTurnsBetweenLooks = 4;

/// The bytes from one item of a stream to the next.
std::ptrdiff_t pitch_of(const Routine::Step& step) {
  return static_cast<std::ptrdiff_t>(step.stride) * (step.reversed ? -1 : 1);
}

/// Keeps every register on a cache line.
std::size_t room_for(std::size_t capacity) { return (capacity / 64 + 1) * 64; }

}  // namespace

// Either way of running takes the same memory, so that a repeated call allocates nothing as it changes over.
Frame::Frame(const CompilableRoutine& routine, TileFunction native, const Context& context, Arena& arena,
             std::size_t capacity, std::size_t native_capacity)
    : routine_(routine),
      context_(context),
      native_(native),
      room_(room_for(native != nullptr ? native_capacity : capacity)),
      registers_(arena.take<std::byte>(std::max(routine.bytes_per_item * room_for(capacity),
                                                routine.loops.bytes_per_item * room_for(native_capacity)))),
      values_(arena.take<std::byte*>(std::max(routine.node_count, routine.results.size()))) {
  auto* singles = arena.take<std::uint64_t>(routine.uniform.size());
  if (native != nullptr) return;
  for (const Routine::Step& step : routine.uniform) {
    values_[step.id] = step.broadcasts ? registers_ + step.place * room_ : reinterpret_cast<std::byte*>(singles++);
    execute(step, {0, 1, nullptr});
    if (step.broadcasts) step.moves.fill(values_[step.id], capacity);
  }
  for (const Routine::Step& step : routine.varying) {
    values_[step.id] = step.place != Routine::kNoRegister ? registers_ + step.place * room_ : nullptr;
  }
}

void Frame::run(std::uint64_t first, std::size_t count, std::byte* const* parameters) {
  if (native_ != nullptr) {
    run_outputs(first, count, parameters);
  } else {
    interpret(0, routine_.varying.size(), {first, count, parameters});
  }
}

void Frame::interpret(std::size_t begin, std::size_t end, const Items items) {
  const std::span steps = routine_.varying;
  for (std::size_t at = begin, turns = 0; at < end; ++at) {
    if (!execute(steps[at], items)) continue;
    const bool looks = steps[at].jump < at && items.count > kBlockItems && ++turns % kTurnsBetweenLooks == 0;
    if (!looks || !finish_stragglers(at, items)) at = steps[at].jump;
  }
}

bool Frame::finish_stragglers(std::size_t end, Items items) {
  const std::uint8_t* const mask = mask_of(routine_.varying[end]);
  const auto size_at = [&](std::size_t at) { return std::min(kBlockItems, items.count - at); };
  const auto is_busy = [&](std::size_t at) { return std::memchr(mask + at, 1, size_at(at)) != nullptr; };
  std::size_t busy = 0;
  for (std::size_t at = 0; at < items.count; at += kBlockItems) {
    if (is_busy(at) && ++busy * kItemsForABlock > items.count) return false;
  }
  for (std::size_t at = 0; at < items.count; at += kBlockItems) {
    if (!is_busy(at)) continue;
    shift_values(static_cast<std::ptrdiff_t>(at));
    interpret(routine_.varying[end].jump + 1, end + 1, {items.first + at, size_at(at), items.parameters, at});
    shift_values(-static_cast<std::ptrdiff_t>(at));
  }
  return true;
}

void Frame::shift_values(std::ptrdiff_t items) {
  for (const Routine::Step& step : routine_.varying) {
    if (values_[step.id] != nullptr) values_[step.id] += items * static_cast<std::ptrdiff_t>(step.moves.item_bytes);
  }
}

void Frame::run_outputs(std::uint64_t first, std::size_t count, std::byte* const* parameters) {
  const std::span outputs = routine_.loops.outputs;
  const bool writes = routine_.results.empty();
  const bool is_direct = writes && context_.streaming == nullptr;
  for (std::size_t o = 0; o < outputs.size(); ++o) {
    const auto& [step, place] = outputs[o];
    values_[o] =
        is_direct || place == Routine::kNoRegister ? stream_items(step, first, count) : registers_ + place * room_;
  }
  run_native(first, count, parameters, values_);
  if (!writes || is_direct) return;
  for (std::size_t o = 0; o < outputs.size(); ++o)
    context_.streaming(stream_items(outputs[o].step, first, count), values_[o], count * outputs[o].step.stride);
}

std::byte* Frame::stream_items(const Routine::Step& step, std::uint64_t first, std::size_t count) const {
  std::byte* const origin = address_of(context_.launch.buffers[step.node.number]);
  return step.reversed ? origin - (first + count) * step.stride : origin + first * step.stride;
}

void Frame::prefetch(std::uint64_t first, std::size_t count) const {
  for (const Routine::Step& step : routine_.reads) {
    if (first + count > context_.launch.buffers[step.node.number].count) continue;
    const std::byte* const items = stream_items(step, first, count);
    for (std::size_t at = 0; at < count * step.stride; at += 64) __builtin_prefetch(items + at, 0, 2);
  }
}

[[gnu::always_inline]] inline bool Frame::execute(const Routine::Step& step, const Items& items) {
  const std::uint64_t first = items.first;
  const std::size_t count = items.count;
  const backend::Launch& launch = context_.launch;
  const std::size_t size = step.moves.item_bytes;
  std::byte*& value = values_[step.id];
  const auto wide_operand = [&](std::size_t which) {
    return reinterpret_cast<const std::uint64_t*>(operand(step, which));
  };
  const auto indexed = [&] {
    return IndexedAccess{launch,
                         launch.buffers[step.node.number],
                         wide_operand(ir::kIndexOperand),
                         mask_of(step),
                         count,
                         step.stride,
                         step.node.offset,
                         step.node.cause};
  };
  switch (step.action) {
    case Action::constant:
      std::memcpy(value, step.node.operands.data(), size);
      break;
    case Action::argument:
      std::memcpy(value, &launch.arguments[step.node.number], size);
      break;
    case Action::size:
      std::memcpy(value, &launch.buffers[step.node.number].count, size);
      break;
    case Action::scalar:
      std::memcpy(value, address_of(launch.buffers[step.node.number]), size);
      break;
    case Action::parameter:
      value = items.parameters[step.node.number] + items.skipped * size;
      break;
    case Action::index:
      std::iota(reinterpret_cast<std::uint64_t*>(value), reinterpret_cast<std::uint64_t*>(value) + count, first);
      break;
    case Action::point_at_stream:
      value = stream_items(step, first, count);
      break;
    case Action::copy_stream:
      copy_stream(step, first, count);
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
    case Action::atomic: {
      std::byte* const given = operand(step, ir::kValueOperand);
      atomic(step.node, indexed(), given, operand(step, ir::kExpectedOperand, given), value, context_.is_alone);
      break;
    }
    case Action::fault: {
      const auto item =
          mask_of(step) == nullptr ? 0 : std::find(mask_of(step), mask_of(step) + count, 1) - mask_of(step);
      report(launch, step.node.cause, wide_operand(0)[item], wide_operand(1)[item]);
      break;
    }
    case Action::copy:
      std::memcpy(value, operand(step, 0), count * size);
      break;
    case Action::assign:
      if (mask_of(step) != nullptr) {
        step.arithmetic(operand(step, 0), operand(step, 1), operand(step, 0), mask_of(step), count);
      } else {
        std::memcpy(operand(step, 0), operand(step, 1), count * size);
      }
      break;
    case Action::when:
      return !both_masks(value, mask_of(step) != nullptr ? values_[step.region] : operand(step, 0), operand(step, 0),
                         count);
    case Action::loop:
      if (mask_of(step) != nullptr) {
        std::memcpy(value, mask_of(step), count);
      } else {
        std::memset(value, 1, count);
      }
      break;
    case Action::test:
      return !both_masks(mask_of(step), mask_of(step), operand(step, 1), count);
    case Action::end:
      return true;
  }
  return false;
}

void Frame::copy_stream(const Routine::Step& step, std::uint64_t first, std::size_t count) {
  const auto copy = [&](std::size_t to, std::uint64_t from, std::size_t items) {
    std::byte* const place = values_[step.id] + to * step.moves.item_bytes;
    if (step.stride != step.moves.item_bytes) {
      step.moves.pick(stream_items(step, from, 1) + step.node.offset, pitch_of(step), place, items);
    } else if (step.reversed) {
      step.moves.reverse(stream_items(step, from, items), place, items);
    } else {
      std::memcpy(place, stream_items(step, from, items), items * step.moves.item_bytes);
    }
  };
  if (step.node.shift == 0) {
    copy(0, first, count);
  } else if (step.node.shift < 0) {
    copy(0, first - (first != 0 ? 1 : 0), 1);
    copy(1, first, count - 1);
  } else {
    copy(0, first + 1, count - 1);
    copy(count - 1, std::min(first + count, context_.launch.buffers[step.node.number].count - 1), 1);
  }
}

void Frame::write_stream(const Routine::Step& step, std::uint64_t first, std::size_t count) {
  const std::byte* items = values_[step.node.operands[ir::kValueOperand]];
  if (step.stride != step.moves.item_bytes) {
    step.moves.spread(items, stream_items(step, first, 1) + step.node.offset, pitch_of(step), count);
    return;
  }
  if (step.reversed) {
    step.moves.reverse(items, values_[step.id], count);
    items = values_[step.id];
  }
  if (context_.streaming != nullptr) {
    context_.streaming(stream_items(step, first, count), items, count * step.moves.item_bytes);
  } else {
    std::memmove(stream_items(step, first, count), items, count * step.moves.item_bytes);
  }
}

}  // namespace upsweep::cpu
