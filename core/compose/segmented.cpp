#include "compose/segmented.hpp"

#include "compose/accumulators.hpp"
#include "compose/mark.hpp"

namespace upsweep::detail {

EmptyResult::EmptyResult(QueueState& queue, const Call& call, bool is_needed) : call_(call) {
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

Refs EmptyResult::record(Trace& trace) const {
  if (call_.has_init) return trace.invoke(call_, Stage::init);
  Refs fields(trace.memory());
  for (const ir::Node& field : identity_) fields.push_back(trace.constant(field.type, field.bits()));
  return fields;
}

void SegmentedScan::add_to(Steps& steps) {
  const ir::Kind kind = call_.primitive == Primitive::reduce ? ir::Kind::inclusive_scan : kind_of(call_.primitive);
  steps.add({kind, call_.inputs, call_.inputs}, [&](Trace& recording) {
    trace_ = &recording;
    record();
  });
}

// The accumulator is a mark, the user's fields and the carried values.
void SegmentedScan::record() {
  if (call_.primitive == Primitive::exclusive_scan) {
    trace().begin(Stage::init);
    trace().end_with(std::array{Mark::of(trace(), constant<true>).ref()});
    trace().end_with(empty_.record(trace()));
  }
  const std::size_t fields = record_load();
  record_combine(fields);
  record_store(fields);
}

// The operator is in a region, so that it never sees items of two segments.
Refs SegmentedScan::combine_unless(Value<bool> skips, std::span<const Ref> left, std::span<const Ref> right) {
  AccumulatorVariable result(trace(), right);
  when(!skips, [&] { result.assign(record_combination(trace(), call_, left, right)); });
  return result.value();
}

std::size_t SegmentedScan::record_load() {
  trace().begin(Stage::load);
  Refs item = trace().invoke(call_, Stage::load);
  const Index index(trace().input_index(call_.inputs, Direction::forward));
  if (call_.has_init) item = combine_unless(!starts_segment(index), empty_.record(trace()), item);
  Refs carried(trace().memory());
  trace().end_with_mark(Mark::of(trace(), ends_segment(index, carried)).ref(),
                        call_.primitive == Primitive::reduce ? ir::Marking::ranks : ir::Marking::flags);
  trace().end_with(item);
  trace().end_with(carried);
  return item.size();
}

void SegmentedScan::record_combine(std::size_t fields) {
  trace().begin(Stage::combine);
  const Refs both = trace().parameters();
  const auto left = std::span(both).first(both.size() / 2);
  const auto right = std::span(both).last(both.size() / 2);
  const Mark earlier(trace(), left.front());
  const Mark later(trace(), right.front());
  trace().end_with(std::array{earlier.then(later).ref()});
  trace().end_with(combine_unless(earlier.last_flag() || later.has_earlier_flags(), left.subspan(1, fields),
                                  right.subspan(1, fields)));
  trace().end_with(right.subspan(1 + fields));
}

void SegmentedScan::record_store(std::size_t fields) {
  trace().begin(Stage::store);
  Refs prefix = trace().parameters();
  const Mark mark(trace(), prefix.front());
  const auto total = std::span(prefix).subspan(1, fields);
  const Value<bool> has_ended = mark.last_flag();
  if (call_.primitive == Primitive::reduce) {
    trace().allow_stores(true);
    when(has_ended || Value<bool>(trace().is_last_item()), [&] {
      store_total(Index(trace().output_index(Direction::forward)), mark.earlier_flags(), total,
                  std::span(prefix).subspan(1 + fields));
    });
    return;
  }
  if (call_.primitive == Primitive::exclusive_scan) {
    const Refs empty = empty_.record(trace());
    for (std::size_t f = 0; f < fields; ++f)
      total[f] = trace().like_first(Op::select, {empty[f], total[f], has_ended.ref()});
  }
  trace().invoke(call_, Stage::store, total);
}

}  // namespace upsweep::detail
