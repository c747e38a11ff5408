#include "compose/segments.hpp"

#include <array>

#include "calls/primitive.hpp"
#include "compose/exact_sum.hpp"

namespace upsweep::detail {
namespace {

/// The fields are an item and its index, which is to count from the segment's start. The init is only for empty ones.
void store_winner(Trace& trace, const Bounds& bounds, const Fold& fold, std::span<const Ref> winner) {
  const Ref is_empty = (bounds.length == constant<0U>).ref();
  const Ref first = trace.cast(bounds.first.value_or(bounds.place).ref(), trace.type_of(winner[1]));
  const Refs nothing = fold.init(trace);
  fold.store(trace,
             std::array{trace.like_first(Op::select, {nothing[0], winner[0], is_empty}),
                        trace.like_first(Op::select,
                                         {nothing[1], trace.like_first(Op::subtract, {winner[1], first}), is_empty})});
}

}  // namespace

void add_segmented(Steps& steps, const Segmentation& segments, std::size_t outputs, const Fold& fold) {
  const auto bounds_at_hand = [&](Trace& trace) { return segments.bounds(trace, Index(trace.own_index())); };
  const auto record_parts = [&](Trace& trace) {
    trace.begin(Stage::offset);
    const Bounds bounds = bounds_at_hand(trace);
    trace.end_with(std::array{bounds.place.ref(), bounds.length.ref()});
    if (bounds.first) trace.end_with(std::array{bounds.first->ref()});
    if (segments.found == nullptr) return;
    trace.begin(Stage::count);
    trace.end_with(std::array{min(Index(trace.scalar(*segments.found, Type::u64)), segments.count).ref()});
  };

  const Primitive primitive = steps.primitive();
  Step step{is_scan(primitive) ? kind_of(primitive) : ir::Kind::reduce,
            segments.items,
            outputs,
            {segments.count, segments.items}};
  step.has_segments = true;
  if (primitive == Primitive::argmin || primitive == Primitive::argmax) {
    const auto store = [&](Trace& trace, auto winner) { store_winner(trace, bounds_at_hand(trace), fold, winner); };
    add_fold(steps, step, {{}, fold.load, fold.combine, store}, record_parts);
    return;
  }
  step.has_empty_segments = segments.has_empties && !is_scan(primitive);
  add_fold(steps, step, fold, record_parts);
}

}  // namespace upsweep::detail
