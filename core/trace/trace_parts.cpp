// How a Trace records the parts of an input or output.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "trace/division.hpp"
#include "trace/strides.hpp"
#include "trace/trace.hpp"

namespace upsweep::detail {

Ref Trace::if_within(Ref mapped, std::size_t size) {
  if (has_streams()) return mapped;
  const Ref is_within = operation(Op::less, Type::boolean, std::array{position(), argument(Type::u64, size)});
  return like_first(Op::select, {mapped, constant(Type::u64, std::uint64_t{1} << 63), is_within});
}

Direction Trace::visit_slice(std::size_t offset, std::size_t size, std::size_t count, Direction direction,
                             bool writes) {
  if (offset > count || size > count - offset) {
    fail(Errc::invalid_argument,
         fmt::format("a slice of {} items from item {} reaches outside the {} that there are", size, offset, count));
  }
  check_size(size, writes);
  const std::size_t first = direction == Direction::forward ? offset : count - offset - size;
  if (has_streams()) {
    visits_.push_back({std::nullopt, count, first + (visits_.empty() ? 0 : visits_.back().first)});
  } else {
    visits_.push_back({if_within(like_first(Op::add, {position(), argument(Type::u64, first)}), size), count, 0,
                       footprint_along(*this, visits_.back().footprint, static_cast<std::int64_t>(first), 1)});
  }
  return direction;
}

Direction Trace::visit_strided(const Strides& strides, std::size_t count, Direction direction, bool writes) {
  Footprint footprint = footprint_of(*this, strides, count, direction, writes);
  const std::span axes = footprint.axes;
  const std::size_t size = items_in(strides);
  const auto offset = static_cast<std::size_t>(footprint.offset);
  if (axes.empty() || (axes.size() == 1 && axes[0].stride == 1))
    return visit_slice(offset, size, count, Direction::forward, writes);
  if (axes.size() == 1 && axes[0].stride == -1)
    return visit_slice(offset + 1 - size, size, count, Direction::backward, writes);

  check_size(size, writes);
  const Ref place = record_place(*this, footprint, position(), std::max(size, count) <= UINT32_MAX);
  if (has_streams() && shift_ == 0) footprint.first = skipped();
  if (has_streams() && !visits_.empty())
    footprint = trimmed(*this, footprint, visits_.back().first, writes ? window().outputs : window().inputs);
  Visit visit{if_within(place, size), count, 0,
              footprint_through(*this, visits_.empty() ? nullptr : visits_.back().footprint, footprint)};
  if (is_at_own_item()) {
    visit.strided = axes.front().stride == 0 ? ir::Strided::repeating : ir::Strided::yes;
    if (axes.back().stride == 1 && visit.strided == ir::Strided::yes)
      visit.run = node_of(argument(Type::u64, static_cast<std::uint64_t>(axes.back().extent))).number;
  }
  visits_.push_back(visit);
  return Direction::forward;
}

void Trace::visit_row(std::size_t height, std::size_t length, Direction direction) {
  const Ref index = input_index(items_in({{height, length}, {1, 0}}), direction);
  const bool is_own = is_at_own_item() && direction == Direction::forward;
  visits_.push_back({divide_by_known(*this, Op::divide, index, argument(Type::u64, length)), height, 0, nullptr,
                     is_own ? length : 0});
}

void Trace::take_first(const Count& count, std::size_t size, Direction direction) {
  if (!count.view.storage) fail(Errc::invalid_argument, "a Scalar is empty; assign a result to it first");
  const auto is_known = [&](const Count& known) { return is_same_view(known.view, count.view); };
  if (direction == Direction::forward && size == inputs_ && std::ranges::all_of(visits_, &Visit::is_again) &&
      (std::ranges::any_of(counts_, is_known) || std::ranges::any_of(passed_over_, is_known))) {
    return;
  }
  if (!visits_.empty() || direction == Direction::backward) {
    fail(
        Errc::invalid_argument,
        "up::first counts the call's own items, so it cannot be reversed, sliced, strided, repeated or searched; apply "
        "it to the result of those instead");
  }
  stop_at(count);
}

Ref Trace::least_of(std::span<const Count> counts, std::size_t items, bool reports) {
  const Ref size = argument(Type::u64, items);
  Ref least = size;
  for (const auto& [view, type, must_fit] : counts) {
    const Ref given = scalar(view, type);
    const Ref wide = cast(given, Type::u64);
    if (reports && must_fit) {
      const Ref is_past = operation(Op::less, Type::boolean, std::array{size, wide});
      open(Op::when, &is_past);
      fault(ir::Cause::bad_count, wide, size);
      close();
    }
    least = like_first(Op::min, {least, cast(like_first(Op::max, {given, constant(type, 0)}), Type::u64)});
  }
  return least;
}

}  // namespace upsweep::detail
