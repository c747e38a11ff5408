// The totals of lines go to temporaries, which the call then reads. calls/fusion.hpp spares it that where it can.

#include <algorithm>
#include <atomic>
#include <span>
#include <upsweep/totals.hpp>
#include <vector>

#include "calls/lines.hpp"
#include "compose/exact_sum.hpp"

namespace upsweep::detail {
namespace {

Format format_of(const Member& field) { return {&field, 1, static_cast<std::uint16_t>(size_of(field.type))}; }

const Totalling& add_totals(Steps& steps, const Call& reduce, const backend::Lines& lines, std::uint64_t name,
                            std::span<const Member> fields) {
  std::vector<View> views;
  steps.as_part_of_call([&] { views.reserve(fields.size()); });
  for (const Member& field : fields)
    views.push_back({steps.temporary<std::uint8_t>(lines.count * size_of(field.type)).view().storage, 0, lines.count});
  const std::vector<View> kept = steps.as_part_of_call([&] { return views; });

  Fold fold = Fold::of(reduce);
  fold.store = [&](Trace& trace, std::span<const Ref> total) {
    for (std::size_t f = 0; f < fields.size(); ++f)
      trace.write(kept[f], format_of(fields[f]), &total[f], Direction::forward);
  };
  if (!reduce.is_exact) {
    Step step{ir::Kind::reduce, reduce.inputs, lines.count, lines};
    step.is_totals = true;
    return steps.add_totals(name, std::move(views), step, [&](Trace& trace) { fold.record(trace); });
  }
  Steps& own = steps.add_composed_totals(name, std::move(views));
  add_exact_sum(own, fold, lines, types_given(own, reduce.inputs, fold.load), false);
  return *steps.find_totals(name);
}

}  // namespace

std::uint64_t name_totals() {
  static constinit std::atomic<std::uint64_t> next = 0;
  return next.fetch_add(1, std::memory_order_relaxed);
}

void record_totals(const Call& reduce, const Cut& cut, std::uint64_t name, Format fields, Direction direction,
                   Ref* item) {
  Trace& trace = Trace::current();
  const std::span members(fields.members, fields.count);
  if (trace.steps == nullptr) {
    std::ranges::transform(members, item, [&](Member field) { return trace.argument(field.type, 0); });
    return;
  }
  Steps& steps = *trace.steps;
  const Totalling* totals = steps.find_totals(name);
  if (totals == nullptr) {
    Call named = reduce;
    named.primitive = steps.primitive();
    const backend::Lines lines = lines_of(steps.queue(), named, cut);
    check_sizes(steps.queue(), named, lines.count);
    totals = &add_totals(steps, named, lines, name, members);
  }
  for (std::size_t f = 0; f < members.size(); ++f)
    trace.read(totals->fields[f], format_of(members[f]), direction, item + f);
}

}  // namespace upsweep::detail
