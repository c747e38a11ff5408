// A scan that counts flagged items, and hands each of them its rank.
#pragma once

#include <array>
#include <span>

#include "compose/mark.hpp"

namespace upsweep::detail {

/// Begins `store`, after a `load` that has given a mark with ir::Marking::ranks and then any fields to carry along.
/// Returns the item's own mark and fields, or a byte in the place of none.
inline Refs record_ranking(Trace& trace) {
  if (trace.fields().size() == 1) trace.end_with(std::array{trace.constant(Type::u8, 0)});
  trace.begin(Stage::combine);
  const Refs both = trace.parameters();
  trace.end_with(std::array{Mark(trace, both.front()).then({trace, both[both.size() / 2]}).ref()});
  trace.end_with(std::span(both).last(both.size() / 2 - 1));

  trace.begin(Stage::store);
  trace.allow_stores(true);
  return trace.parameters();
}

/// Adds a scan that counts the items for which `test(trace)` holds, and calls `act(trace, rank)` at each.
template <class Test, class Act>
void add_ranking(Steps& steps, std::size_t count, const Test& test, const Act& act) {
  steps.add({ir::Kind::inclusive_scan, count, count}, [&](Trace& trace) {
    trace.begin(Stage::load);
    trace.end_with_mark(Mark::of(trace, test(trace)).ref(), ir::Marking::ranks);
    const Mark mark(trace, record_ranking(trace).front());
    when(mark.last_flag(), [&] { act(trace, mark.earlier_flags()); });
  });
}

}  // namespace upsweep::detail
