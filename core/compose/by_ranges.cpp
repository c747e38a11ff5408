// Segments with bounds of their own. A scan of their lengths tells the kernel how to share them out.

#include <fmt/core.h>

#include <array>

#include "compose/ranges.hpp"

namespace upsweep::detail {
namespace {

void add_reduce(Steps& steps, const Call& call, const Call& ranges) {
  const std::size_t count = ranges.inputs;
  const Stash places(steps, std::array{Type::u64}, count);
  const Fold lengths{{},
                     [&](Trace& trace) {
                       const Bounds own = checked_range(trace, trace.invoke(ranges, Stage::load), call.inputs,
                                                        Index(trace.own_index()));
                       return Refs({own.length.ref()}, trace.memory());
                     },
                     add_numbers,
                     [&](Trace& trace, std::span<const Ref> place) { places.write(trace, place); }};
  steps.add({ir::Kind::exclusive_scan, count, count}, [&](Trace& trace) { lengths.record(trace); });

  const auto bounds = [&](Trace& trace, Index segment) {
    const Bounds own = checked_range(trace, Items::of(ranges).at(trace, segment), call.inputs, segment);
    return Bounds{as_index(trace, places.at(trace, segment)), own.length, own.first};
  };
  add_segmented(steps, {call.inputs, count, bounds}, count, Fold::of(call));
}

}  // namespace

Bounds checked_range(Trace& trace, std::span<const Ref> range, std::size_t items, Index number) {
  const Index start(range[0]);
  const Index stop(range[1]);
  const Value<bool> is_bad = start > stop || stop > items;
  when(is_bad, [&] { trace.fault(ir::Cause::bad_range, number.ref(), select(stop > items, stop, start).ref()); });
  return {constant<0U>, select(is_bad, constant<0U>, stop - start), select(is_bad, constant<0U>, start)};
}

void submit_by_ranges(QueueState& queue, const Call& call, const Call& ranges, std::size_t stops) {
  const std::size_t count = ranges.inputs;
  if (stops != count) {
    refuse(queue, call,
           fmt::format("the sizes differ: there are {} starts and {} stops; give one of each a range", count, stops));
  }
  check_sizes(queue, call, count, ", one for each range");

  Steps steps(queue, call.primitive);
  call.primitive == Primitive::for_each ? add_range_walk(steps, call, ranges) : add_reduce(steps, call, ranges);
  steps.run();
}

}  // namespace upsweep::detail
