// A scan that counts the items to keep, and carries each one along to its store.

#include <cstdint>

#include "compose/results.hpp"

namespace upsweep::detail {
namespace {

/// Bit 0 of the mark says whether the last item is kept, and the bits above count those that are.
template <class Mark>
void record_copy(Trace& trace, const Call& call, const View& count) {
  constexpr auto kOne = constant<Mark{1}>;

  trace.begin(Stage::load);
  Refs item = trace.invoke(call, Stage::load);
  item.back() = record_as<Mark>(Value<bool>(item.back()) * constant<3>);
  trace.end_with(item);

  trace.begin(Stage::combine);
  Refs both = trace.parameters();
  both.back() = ((Value<Mark>(both[item.size() - 1]) & constant<~Mark{1}>)+Value<Mark>(both.back())).ref();
  trace.end_with(std::span(both).last(item.size()));

  trace.begin(Stage::store);
  trace.allow_stores(true);
  const Refs prefix = trace.parameters();
  const Value<Mark> mark(prefix.back());
  cond(mark & kOne, [&] { store_at(trace, call, (mark >> kOne) - kOne, std::span(prefix).first(item.size() - 1)); });
  store_count(trace, count, mark >> kOne, call.outputs);
}

}  // namespace

void submit_copy_if(QueueState& queue, const Call& call, const View& count) {
  check_sizes(queue, call, kAnySize);
  Trace trace(queue.device(), call.primitive, call.inputs, call.inputs);
  (call.inputs <= INT32_MAX ? record_copy<std::uint32_t> : record_copy<std::uint64_t>)(trace, call, count);
  launch(queue, call.primitive, std::array{prepare(trace, ir::Kind::inclusive_scan)});
  if (call.inputs == 0) store_no_count(queue, count);
}

}  // namespace upsweep::detail
