// A scan that counts the items to keep, and carries each one along to its store.

#include "compose/mark.hpp"
#include "compose/results.hpp"

namespace upsweep::detail {
namespace {

void record_copy(Trace& trace, const Call& call, const View& count) {
  trace.begin(Stage::load);
  Refs item = trace.invoke(call, Stage::load);
  trace.end_with_mark(Mark::of(trace, Value<bool>(item.back())).ref(), ir::Marking::ranks);
  item.pop_back();
  trace.end_with(item);

  trace.begin(Stage::combine);
  const Refs both = trace.parameters();
  trace.end_with(std::array{Mark(trace, both.front()).then({trace, both[both.size() / 2]}).ref()});
  trace.end_with(std::span(both).last(item.size()));

  trace.begin(Stage::store);
  trace.allow_stores(true);
  const Refs prefix = trace.parameters();
  const Mark mark(trace, prefix.front());
  cond(mark.last_flag(), [&] { store_at(trace, call, mark.earlier_flags(), std::span(prefix).subspan(1)); });
  store_count(trace, count, mark.earlier_flags() + mark.last_flag(), call.outputs);
}

}  // namespace

void submit_copy_if(QueueState& queue, const Call& call, const View& count) {
  check_sizes(queue, call, kAnySize);
  Trace trace(queue.device(), call.primitive, call.inputs, call.inputs);
  record_copy(trace, call, count);
  launch(queue, call.primitive, std::array{prepare(trace, ir::Kind::inclusive_scan)});
  if (call.inputs == 0) store_no_count(queue, count);
}

}  // namespace upsweep::detail
