#include "compose/segmented.hpp"

#include "compose/accumulators.hpp"
#include "compose/mark.hpp"

namespace upsweep::detail {

Seed::Seed(QueueState& queue, const Call& call, bool is_needed) : call_(call) {
  if (call.has_init || !is_needed) return;
  Trace trace(queue.device(), call.primitive, call.inputs, 0);
  for (const Stage stage : {Stage::load, Stage::combine}) record_stage(trace, call, stage);
  identity_ = queue.device().call(name_of(call.primitive), [&] {
    return ir::identity_of_operator({ir::Kind::reduce, ir::Layout::whole, trace.nodes(), trace.slots()});
  });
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

// The accumulator is a mark, the user's fields and the carried values.
Job SegmentedScan::prepare_job() {
  if (call_.primitive == Primitive::exclusive_scan) {
    trace_.begin(Stage::init);
    trace_.end_with(std::array{Mark::of(trace_, constant<true>).ref()});
    trace_.end_with(seed_.record(trace_));
  }
  const std::size_t fields = record_load();
  record_combine(fields);
  record_store(fields);
  return prepare(trace_, call_.primitive == Primitive::reduce ? ir::Kind::inclusive_scan : kind_of(call_.primitive));
}

// The operator is in a region, so that it never sees items of two segments.
Refs SegmentedScan::combine_unless(Value<bool> skips, std::span<const Ref> left, std::span<const Ref> right) {
  AccumulatorVariable result(trace_, right);
  cond(!skips, [&] { result.assign(record_combination(trace_, call_, left, right)); });
  return result.value();
}

std::size_t SegmentedScan::record_load() {
  trace_.begin(Stage::load);
  Refs item = trace_.invoke(call_, Stage::load);
  const Index index(trace_.input_index(call_.inputs, Direction::forward));
  if (call_.has_init) item = combine_unless(!starts_segment(index), seed_.record(trace_), item);
  Refs carried(trace_.memory());
  trace_.end_with_mark(Mark::of(trace_, ends_segment(index, carried)).ref(),
                       call_.primitive == Primitive::reduce ? ir::Marking::ranks : ir::Marking::flags);
  trace_.end_with(item);
  trace_.end_with(carried);
  return item.size();
}

void SegmentedScan::record_combine(std::size_t fields) {
  trace_.begin(Stage::combine);
  const Refs both = trace_.parameters();
  const auto left = std::span(both).first(both.size() / 2);
  const auto right = std::span(both).last(both.size() / 2);
  const Mark earlier(trace_, left.front());
  const Mark later(trace_, right.front());
  trace_.end_with(std::array{earlier.then(later).ref()});
  trace_.end_with(combine_unless(earlier.last_flag() || later.has_earlier_flags(), left.subspan(1, fields),
                                 right.subspan(1, fields)));
  trace_.end_with(right.subspan(1 + fields));
}

void SegmentedScan::record_store(std::size_t fields) {
  trace_.begin(Stage::store);
  Refs prefix = trace_.parameters();
  const Mark mark(trace_, prefix.front());
  const auto total = std::span(prefix).subspan(1, fields);
  const Value<bool> has_ended = mark.last_flag();
  if (call_.primitive == Primitive::reduce) {
    trace_.allow_stores(true);
    cond(has_ended || Value<bool>(trace_.is_last_item()), [&] {
      store_total(Index(trace_.output_index(Direction::forward)), mark.earlier_flags(), total,
                  std::span(prefix).subspan(1 + fields));
    });
    return;
  }
  if (call_.primitive == Primitive::exclusive_scan) {
    const Refs seed = seed_.record(trace_);
    for (std::size_t f = 0; f < fields; ++f)
      total[f] = trace_.like_first(Op::select, {seed[f], total[f], has_ended.ref()});
  }
  trace_.invoke(call_, Stage::store, total);
}

}  // namespace upsweep::detail
