// A scan that counts the items to keep, and carries each one along to its store. An item that is too wide for an
// accumulator is instead read again there.

#include "compose/mark.hpp"
#include "compose/results.hpp"

namespace upsweep::detail {
namespace {

bool fits_in_accumulator(const Trace& trace, Ref mark, std::span<const Ref> item) {
  std::size_t bytes = ir::size_of(trace.type_of(mark));
  for (const Ref field : item) bytes += ir::size_of(trace.type_of(field));
  return bytes <= ir::kMostAccumulatorBytes;
}

Refs load_again(Trace& trace, const Call& call) {
  trace.visit(trace.input_index(call.inputs, Direction::forward), call.inputs);
  Refs item = trace.invoke(call, Stage::load);
  trace.leave();
  item.pop_back();
  return item;
}

void record_copy(Trace& trace, const Call& call, const View& count) {
  trace.begin(Stage::load);
  Refs item = trace.invoke(call, Stage::load);
  const Ref flag = Mark::of(trace, Value<bool>(item.back())).ref();
  trace.end_with_mark(flag, ir::Marking::ranks);
  item.pop_back();
  const bool is_carried = fits_in_accumulator(trace, flag, item);
  if (!is_carried) item.clear();
  trace.end_with(item);

  trace.begin(Stage::combine);
  const Refs both = trace.parameters();
  trace.end_with(std::array{Mark(trace, both.front()).then({trace, both[both.size() / 2]}).ref()});
  trace.end_with(std::span(both).last(item.size()));

  trace.begin(Stage::store);
  trace.allow_stores(true);
  const Refs prefix = trace.parameters();
  const Mark mark(trace, prefix.front());
  when(mark.last_flag(), [&] {
    if (!is_carried) item = load_again(trace, call);
    store_at(trace, call, mark.earlier_flags(), is_carried ? std::span(prefix).subspan(1) : std::span<const Ref>(item));
  });
  store_count(trace, count, mark.earlier_flags() + mark.last_flag(), call.outputs);
}

}  // namespace

void submit_copy_if(QueueState& queue, const Call& call, const View& count) {
  check_sizes(queue, call, kAnySize);
  Steps steps(queue, call.primitive);
  steps.add({ir::Kind::inclusive_scan, call.inputs, call.inputs},
            [&](Trace& trace) { record_copy(trace, call, count); });
  if (call.inputs == 0) add_clearing(steps, Buffer<std::size_t>(count));
  steps.run();
}

}  // namespace upsweep::detail
