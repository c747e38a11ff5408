#include "trace/strides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "trace/division.hpp"

namespace upsweep::detail {
namespace {

/// A size that overflows stays too large for any call.
constexpr std::size_t kOverflow = kAnySize - 1;

std::string text_of(const Integers& numbers) {
  std::string text;
  for (std::size_t axis = 0; axis < numbers.size(); ++axis) text += fmt::format(", {}", numbers[axis]);
  return fmt::format("{{{}}}", std::string_view(text).substr(std::min<std::size_t>(text.size(), 2)));
}

[[noreturn]] void refuse(const Trace& trace, const Strides& view, std::string_view cause) {
  trace.fail(Errc::invalid_argument,
             fmt::format("a view with extents {}, strides {} and offset {} {}", text_of(view.extents),
                         text_of(view.strides), static_cast<std::int64_t>(view.offset), cause));
}

void check_shape(const Trace& trace, const Strides& view) {
  if (std::max(view.extents.size(), view.strides.size()) > Integers::kMost) {
    trace.fail(Errc::invalid_argument,
               fmt::format("a view has {} axes, and the limit is {}; merge those whose items lie end to end",
                           std::max(view.extents.size(), view.strides.size()), Integers::kMost));
  }
  if (view.extents.size() != view.strides.size()) refuse(trace, view, "needs one stride for each extent");
  if (items_in(view) == kOverflow) refuse(trace, view, "has a size that overflows; was an extent negative?");
}

void check_reach(const Trace& trace, const Strides& view, std::size_t count) {
  // The extents multiply to less than 2^64, so these sums cannot overflow.
  __int128_t lowest = static_cast<std::int64_t>(view.offset);
  __int128_t highest = lowest;
  for (std::size_t axis = 0; axis < view.extents.size(); ++axis)
    (view.strides[axis] < 0 ? lowest : highest) += __int128_t{view.strides[axis]} * (view.extents[axis] - 1);
  if (lowest >= 0 && highest < __int128_t{count}) return;
  refuse(trace, view,
         fmt::format("reaches item {}, outside the {} that there are", lowest < 0 ? lowest : highest, count));
}

std::span<Axis> copy_of(Trace& trace, std::span<const Axis> axes) {
  Axis* const copy = std::pmr::polymorphic_allocator(trace.memory()).allocate_object<Axis>(axes.size());
  return {copy, std::ranges::copy(axes, copy).out};
}

const Footprint* kept(Trace& trace, const Footprint& footprint) {
  return std::pmr::polymorphic_allocator(trace.memory()).new_object<Footprint>(footprint);
}

}  // namespace

std::size_t items_in(const Strides& strides) {
  std::int64_t size = 1;
  bool overflows = false;
  bool is_empty = false;
  for (std::size_t axis = 0; axis < std::min(strides.extents.size(), Integers::kMost); ++axis) {
    if (strides.extents[axis] < 0) return kOverflow;
    overflows |= __builtin_mul_overflow(size, strides.extents[axis], &size);
    is_empty |= strides.extents[axis] == 0;
  }
  return overflows && !is_empty ? kOverflow : static_cast<std::size_t>(size);
}

Footprint footprint_of(Trace& trace, const Strides& strides, std::size_t count, Direction direction, bool writes) {
  check_shape(trace, strides);
  if (items_in(strides) == 0) return {};
  check_reach(trace, strides, count);

  auto* const axes = std::pmr::polymorphic_allocator(trace.memory()).allocate_object<Axis>(strides.extents.size());
  std::size_t rank = 0;
  auto offset = static_cast<std::int64_t>(strides.offset);
  for (std::size_t a = 0; a < strides.extents.size(); ++a) {
    Axis axis{strides.extents[a], strides.strides[a]};
    if (axis.extent == 1) continue;
    if (direction == Direction::backward) {
      offset += axis.stride * (axis.extent - 1);
      axis.stride = -axis.stride;
    }
    if (rank != 0 && axes[rank - 1].stride == __int128_t{axis.stride} * axis.extent) axis.extent *= axes[--rank].extent;
    axes[rank++] = axis;
  }
  if (writes && may_repeat({axes, rank})) refuse(trace, strides, "names an item twice, and so cannot be an output");
  return {{axes, rank}, offset, {}};
}

const Footprint* footprint_through(Trace& trace, const Footprint* part, const Footprint& view) {
  if (part == nullptr) return kept(trace, view);
  if (view.axes.size() == 1) return footprint_along(trace, part, view.offset, view.axes[0].stride);
  return kept(trace, {view.axes, view.offset, part->first, part});
}

const Footprint* footprint_along(Trace& trace, const Footprint* part, std::int64_t offset, std::int64_t stride) {
  if (part == nullptr) return nullptr;
  const std::span axes = copy_of(trace, part->axes);
  for (Axis& axis : axes) axis.stride *= stride;
  return kept(trace, {axes, offset + part->offset * stride, part->first, part->picked_by});
}

Footprint trimmed(Trace& trace, Footprint view, std::size_t first, std::size_t count) {
  if (count == 0) return view;
  const std::span axes = copy_of(trace, view.axes);
  std::size_t layer = 1;
  for (const Axis axis : axes.subspan(1)) layer *= static_cast<std::size_t>(axis.extent);
  const std::size_t before = first / layer;
  axes[0].extent = static_cast<std::int64_t>((first + count - 1) / layer + 1 - before);
  view.axes = axes;
  view.offset += static_cast<std::int64_t>(before) * axes[0].stride;
  if (view.first) *view.first -= before * layer;
  return view;
}

// Negative strides wrap round, and their sum comes out right.
Ref record_place(Trace& trace, const Footprint& footprint, Ref position, bool is_narrow) {
  const Type type = is_narrow ? Type::u32 : Type::u64;
  const auto number = [&](std::int64_t value) {
    return trace.argument(type, static_cast<std::uint64_t>(value) & ir::highest(type));
  };
  Ref rest = trace.cast(position, type);
  Ref place = number(footprint.offset);
  for (std::size_t a = footprint.axes.size(); a-- > 0;) {
    const auto [extent, stride] = footprint.axes[a];
    Ref along = rest;
    if (a != 0) {
      const Ref length = number(extent);
      rest = divide_by_known(trace, Op::divide, along, length);
      along = trace.like_first(Op::subtract, {along, trace.like_first(Op::multiply, {rest, length})});
    }
    if (stride == 0) continue;
    place = trace.like_first(Op::add,
                             {place, stride == 1 ? along : trace.like_first(Op::multiply, {along, number(stride)})});
  }
  return trace.cast(place, Type::u64);
}

}  // namespace upsweep::detail
