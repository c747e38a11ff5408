#include "compose/segmented.hpp"

#include <cstdint>

#include "compose/accumulators.hpp"

namespace upsweep::detail {

Seed::Seed(QueueState& queue, const Call& call, bool is_needed) : call_(call) {
  if (call.has_init || !is_needed) return;
  Trace trace(queue.device(), call.primitive, call.inputs, 0);
  for (const Stage stage : {Stage::load, Stage::combine}) record_stage(trace, call, stage);
  identity_ = ir::identity_of_operator({ir::Kind::reduce, ir::Layout::whole, trace.nodes(), trace.slots()});
  if (identity_.empty()) {
    refuse(queue, call,
           "a result may combine no items, and the operator has no known identity; pass an init after the operator");
  }
}

Refs Seed::record(Trace& trace) const {
  if (call_.has_init) return trace.invoke(call_, Stage::init);
  Refs fields(trace.memory());
  for (const ir::Node& field : identity_) fields.push_back(trace.constant(field.type, field.bits()));
  return fields;
}

SegmentedScan::SegmentedScan(QueueState& queue, const Call& call, const Seed& seed)
    : call_(call), seed_(seed), trace_(queue.device(), call.primitive, call.inputs, call.inputs) {}

Job SegmentedScan::prepare_job() {
  if (call_.primitive != Primitive::reduce) {
    record<std::uint8_t>();
  } else if (call_.inputs <= INT32_MAX) {
    record<std::uint32_t>();
  } else {
    record<std::uint64_t>();
  }
  return prepare(trace_, call_.primitive == Primitive::reduce ? ir::Kind::inclusive_scan : kind_of(call_.primitive));
}

// The operator is in a region, so that it never sees items of two segments.
Refs SegmentedScan::combine_unless(Value<bool> skips, std::span<const Ref> left, std::span<const Ref> right) {
  AccumulatorVariable result(trace_, right);
  cond(!skips, [&] { result.assign(record_combination(trace_, call_, left, right)); });
  return result.value();
}

// The accumulator is the user's fields, the carried values and a mark. Bit 0 of the mark says that the last item ends
// its segment. The bits above count the segments that start: for a scan, only as far as 1.
template <class Mark>
void SegmentedScan::record() {
  const bool is_reduce = call_.primitive == Primitive::reduce;
  const bool is_exclusive = call_.primitive == Primitive::exclusive_scan;
  constexpr auto kEnds = constant<Mark{1}>;

  if (is_exclusive) {
    trace_.begin(Stage::init);
    trace_.end_with(seed_.record(trace_));
    trace_.end_with(std::array{record_as<Mark>(kEnds)});
  }

  trace_.begin(Stage::load);
  Refs item = trace_.invoke(call_, Stage::load);
  Refs carried(trace_.memory());
  const Edges edges = find_edges(Index(trace_.input_index(call_.inputs, Direction::forward)), carried);
  if (call_.has_init) item = combine_unless(!edges.is_first, seed_.record(trace_), item);
  Value<Mark> mark = edges.is_first * constant<2>;
  if (is_reduce || is_exclusive) mark |= edges.is_last;
  trace_.end_with(item);
  trace_.end_with(carried);
  trace_.end_with(std::array{mark.ref()});
  const std::size_t fields = item.size();

  trace_.begin(Stage::combine);
  const Refs both = trace_.parameters();
  const auto left = std::span(both).first(both.size() / 2);
  const auto right = std::span(both).last(both.size() / 2);
  const Value<Mark> earlier_starts = Value<Mark>(left.back()) & constant<static_cast<Mark>(~Mark{1})>;
  const Value<Mark> later(right.back());
  trace_.end_with(combine_unless(later > kEnds, left.first(fields), right.first(fields)));
  trace_.end_with(right.subspan(fields, carried.size()));
  trace_.end_with(std::array{record_as<Mark>(is_reduce ? earlier_starts + later : earlier_starts | later)});

  trace_.begin(Stage::store);
  Refs prefix = trace_.parameters();
  mark = Value<Mark>(prefix.back());
  const auto total = std::span(prefix).first(fields);
  const Value<bool> has_ended = mark & kEnds;
  if (is_reduce) {
    trace_.allow_stores(true);
    cond(has_ended, [&] {
      store_total(Index(trace_.output_index(Direction::forward)), (mark >> kEnds) - kEnds, total,
                  std::span(prefix).subspan(fields, carried.size()));
    });
    return;
  }
  if (is_exclusive) {
    const Refs seed = seed_.record(trace_);
    for (std::size_t f = 0; f < fields; ++f)
      total[f] = trace_.like_first(Op::select, {seed[f], total[f], has_ended.ref()});
  }
  trace_.invoke(call_, Stage::store, total);
}

}  // namespace upsweep::detail
