#include "compose/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compose/ranking.hpp"
#include "compose/segments.hpp"

namespace upsweep::detail {
namespace {

/// A wider key would leave a tile few items, and is read again where it is stored.
constexpr std::size_t kMostCarriedFields = 2;

/// Flags one item of each run: the first, or the last. `room` is for so many results.
void record_offsets(Trace& trace, const Runs& runs, const Stash& offsets, std::size_t room, const View& count) {
  trace.stop_at(runs.counts);
  trace.begin(Stage::load);
  const Refs key = runs.keys.load(trace);
  const Value<bool> flag = runs.gives_last_key ? runs.ends(trace, key) : runs.starts(trace, key);
  trace.end_with_mark(Mark::of(trace, flag).ref(), ir::Marking::ranks);
  const bool carries_key = runs.keys_out != nullptr && key.size() <= kMostCarriedFields;
  if (carries_key) trace.end_with(key);

  Refs carried = record_ranking(trace);
  const Mark mark(trace, carried.front());
  carried.erase(carried.begin());
  const auto set_offset = [&](Index run, Index offset) {
    offsets.set(trace, run, std::array{trace.cast(offset.ref(), position_type(runs.keys.count + 1))});
  };
  const Index item(trace.own_index());
  const Index rank = mark.earlier_flags();
  const Value<bool> is_flagged =
      runs.gives_last_key ? mark.last_flag() || Value<bool>(trace.is_last_item()) : mark.last_flag();
  when(is_flagged, [&] {
    const Index step(trace.constant(Type::u64, runs.gives_last_key ? 1 : 0));
    set_offset(rank + step, item + step);
    if (runs.keys_out == nullptr) return;
    if (!carries_key) carried = runs.keys.at(trace, item);
    store_at(trace, *runs.keys_out, rank, carried);
  });
  const Index found = rank + is_flagged;
  store_count(trace, count, found, room, [&] {
    if (runs.gives_last_key) {
      set_offset(constant<0U>, constant<0U>);
    } else {
      set_offset(found, item + constant<1U>);
    }
  });
}

}  // namespace

Value<bool> Runs::starts(Trace& trace, std::span<const Ref> key) const {
  const Refs earlier = keys.neighbour(trace, -1);
  const auto differs = [&] { return !are_joined(trace, earlier, key); };
  const Value<bool> is_first = Index(trace.own_index()) == constant<0U>;
  return is_users_test ? cond(is_first, [&] { return is_first; }, differs) : differs() || is_first;
}

Value<bool> Runs::ends(Trace& trace, std::span<const Ref> key) const {
  const Refs later = keys.neighbour(trace, 1);
  const auto differs = [&] { return !are_joined(trace, key, later); };
  if (!is_users_test && counts.empty()) return differs();
  // The key after a count may be anything, so a bad read for it must not be chosen.
  const Value<bool> is_last =
      Index(trace.own_index()) + constant<1U> == Index(trace.least_of(counts, keys.count, false));
  return cond(is_last, [&] { return is_last; }, differs);
}

void check_keys(const QueueState& queue, const Call& call, const Call& keys) {
  check_sizes(queue, call, is_scan(call.primitive) ? call.inputs : kAnySize);
  if (keys.inputs != call.inputs) {
    refuse(queue, call,
           fmt::format("the sizes differ: the input has {} items and there are {} keys; give one key an item",
                       call.inputs, keys.inputs));
  }
  if (is_scan(call.primitive) && keys.outputs != kAnySize)
    refuse(queue, call, "only a reduce writes each run's key; leave keys_out out of a scan");
}

void add_by_runs(Steps& steps, const Runs& runs, std::size_t outputs, const Fold& fold, const View& count) {
  const std::size_t items = runs.keys.count;
  const bool scans = is_scan(steps.primitive());
  const std::size_t room =
      scans ? kAnySize : std::min(outputs, runs.keys_out != nullptr ? runs.keys_out->outputs : kAnySize);
  const std::size_t most = std::min(items, outputs);
  const Buffer<std::size_t> found = scans ? steps.temporary<std::size_t>(1) : Buffer<std::size_t>(count);
  const Stash offsets(steps, std::array{position_type(items + 1)}, most + 1);
  if (items == 0 || !runs.counts.empty()) add_clearing(steps, found);
  steps.add({.kind = ir::Kind::inclusive_scan, .inputs = items, .outputs = items, .takes_count = true},
            [&](Trace& trace) { record_offsets(trace, runs, offsets, room, found.view()); });

  Fold within = fold;
  within.load = [&](Trace& trace) {
    trace.pass_over(runs.counts);
    return fold.load(trace);
  };
  const auto bounds = [&](Trace& trace, Index run) { return bounds_between(trace, offsets, run); };
  add_segmented(steps, {items, most, bounds, false, &found.view()}, outputs == kAnySize ? items : outputs, within);
}

}  // namespace upsweep::detail
