// Runs of equal keys. An operator that gives the same bits by any tree can scan them in one pass over the whole array:
// the last item of each run is flagged, and the operator leaves out what came before a flag.

#include <array>

#include "calls/primitive.hpp"
#include "compose/accumulators.hpp"
#include "compose/mark.hpp"
#include "compose/runs.hpp"
#include "ir/packing.hpp"

namespace upsweep::detail {
namespace {

/// The accumulator is a mark, and then the user's fields.
void record_flagged_scan(Trace& trace, const Runs& runs, const Fold& fold, const Survey& survey) {
  const auto combine_unless = [&](Value<bool> skips, std::span<const Ref> left, std::span<const Ref> right) {
    AccumulatorVariable result(trace, right);
    when(!skips, [&] { result.assign(fold.combine(trace, left, right)); });
    return result.value();
  };
  trace.stop_at(runs.counts);
  const bool is_exclusive = trace.primitive() == Primitive::exclusive_scan;
  if (is_exclusive) {
    trace.begin(Stage::init);
    trace.end_with(std::array{Mark::of(trace, constant<true>).ref()});
    trace.end_with(survey.record_empty(trace, fold));
  }

  trace.begin(Stage::load);
  Refs item = fold.load(trace);
  const Refs key = runs.keys.load(trace);
  if (fold.init) item = combine_unless(!runs.starts(trace, key), fold.init(trace), item);
  trace.end_with_mark(Mark::of(trace, runs.ends(trace, key)).ref(), ir::Marking::flags);
  trace.end_with(item);

  trace.begin(Stage::combine);
  const Refs both = trace.parameters();
  const auto left = std::span(both).first(both.size() / 2);
  const auto right = std::span(both).last(both.size() / 2);
  const Mark earlier(trace, left.front());
  const Mark later(trace, right.front());
  trace.end_with(std::array{earlier.then(later).ref()});
  trace.end_with(combine_unless(earlier.last_flag() || later.has_earlier_flags(), left.subspan(1), right.subspan(1)));

  trace.begin(Stage::store);
  Refs prefix = trace.parameters();
  const auto total = std::span(prefix).subspan(1);
  if (is_exclusive) {
    const Ref has_ended = Mark(trace, prefix.front()).last_flag().ref();
    const Refs empty = survey.record_empty(trace, fold);
    for (std::size_t f = 0; f < total.size(); ++f)
      total[f] = trace.like_first(Op::select, {empty[f], total[f], has_ended});
  }
  fold.store(trace, total);
}

}  // namespace

void submit_by_key(QueueState& queue, const Call& call, const Keys& keys, const View& runs) {
  check_keys(queue, call, keys.call);
  const auto are_joined = [&](Trace& trace, std::span<const Ref> earlier, std::span<const Ref> later) {
    return Value<bool>(invoke_on_pair(trace, keys.call, Stage::order, earlier, later).front());
  };
  const bool scans = is_scan(call.primitive);
  const Fold fold = Fold::of(call);

  Steps steps(queue, call.primitive);
  const Survey survey(steps, call, &keys.call, scans);
  const Runs neighbours{Items::of(keys.call),         survey.counts,  are_joined,
                        scans ? nullptr : &keys.call, keys.are_equal, !keys.are_equal};
  if (call.primitive == Primitive::exclusive_scan) survey.require_empty(steps, fold);
  // Over its keys, one pass would read a neighbour too late.
  if (survey.ignores_order() && ir::bytes_of(survey.fields) + 8 <= ir::kMostAccumulatorBytes &&
      !survey.writes_over_keys) {
    steps.add({.kind = kind_of(call.primitive), .inputs = call.inputs, .outputs = call.inputs, .takes_count = true},
              [&](Trace& trace) { record_flagged_scan(trace, neighbours, fold, survey); });
  } else {
    add_by_runs(steps, neighbours, call.outputs, fold, runs);
  }
  steps.run();
}

}  // namespace upsweep::detail
