// An exact sum goes through a table of limbs where that is small beside the items. Otherwise it is a plain reduce of
// long integers, which are so wide that each field takes a pass of its own.

#include "compose/exact_sum.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "calls/lines.hpp"
#include "compose/long_sum.hpp"
#include "compose/partials.hpp"
#include "compose/stash.hpp"
#include "compose/table.hpp"
#include "ir/packing.hpp"

namespace upsweep::detail {
namespace {

/// A table this small costs less than the first pass over a wide accumulator.
constexpr std::size_t kCheapTableBytes = 64 << 10;

/// The fold of one field, whose result goes to `store`. What it is given must outlive it.
Fold field_of(const Fold& whole, const std::size_t& field, const std::optional<LongSum>& sum, Type type,
              const Storer& store) {
  const auto widened = [&sum](Trace& trace, Ref number) {
    return sum ? sum->of(trace, number) : Refs({number}, trace.memory());
  };
  return {[&, widened, type](Trace& trace) {
            return widened(trace, whole.init ? whole.init(trace)[field] : trace.constant(type, 0));
          },
          [&, widened](Trace& trace) { return widened(trace, whole.load(trace)[field]); },
          [&](Trace& trace, auto a, auto b) { return sum ? sum->add(trace, a, b) : add_numbers(trace, a, b); },
          [&](Trace& trace, std::span<const Ref> total) {
            Ref result = total[0];
            if (sum)
              result = whole.partials != nullptr ? whole.partials->keep(trace, field, total) : sum->rounded(total);
            store(trace, std::array{result});
          }};
}

Ref line_of(Index item, const backend::Lines& lines) {
  if (lines.count == 1) return Value<std::uint32_t>(constant<0U>).ref();
  if (lines.stride == 1) return Value<std::uint32_t>(item / lines.length).ref();
  return Value<std::uint32_t>(item / (lines.length * lines.stride) * lines.stride + item % lines.stride).ref();
}

/// As add_fold. `fields` is empty unless the fold is exact.
void add_fields(Steps& steps, Step step, const Fold& fold, std::span<const Type> fields,
                const InlineFunction<void(Trace&)>& record_parts) {
  const auto add = [&](const Fold& plain) {
    steps.add(step, [&](Trace& trace) {
      plain.record(trace);
      if (record_parts) record_parts(trace);
    });
  };
  if (std::ranges::none_of(fields, is_float)) {
    add(fold);
    return;
  }

  std::vector<Stash> earlier;
  steps.as_part_of_call([&] { earlier.reserve(fields.size()); });
  const Storer keep = [&](Trace& trace, std::span<const Ref> total) { earlier.back().write(trace, total); };
  const Storer store_all = [&](Trace& trace, std::span<const Ref> total) {
    Refs all(trace.memory());
    for (const Stash& field : earlier) all.push_back(field.at(trace, Index(trace.own_index())).front());
    all.push_back(total.front());
    fold.store(trace, all);
  };
  for (std::size_t f = 0; f < fields.size(); ++f) {
    const bool is_last = f + 1 == fields.size();
    if (!is_last) earlier.emplace_back(steps, fields.subspan(f, 1), step.outputs);
    const std::size_t most = fold.partials != nullptr ? LongSum::kAnyCount : step.inputs;
    const auto sum = is_float(fields[f]) ? std::optional(LongSum(fields[f], most)) : std::nullopt;
    step.most_accumulator_bytes = sum ? sum->bytes() : ir::kMostAccumulatorBytes;
    add(field_of(fold, f, sum, fields[f], is_last ? store_all : keep));
  }
}

}  // namespace

void add_fold(Steps& steps, const Step& step, const Fold& fold, const InlineFunction<void(Trace&)>& record_parts) {
  add_fields(steps, step, fold, fold.is_exact ? types_given(steps, step.inputs, fold.load) : std::vector<Type>(),
             record_parts);
}

void add_exact_sum(Steps& steps, const Fold& fold, const backend::Lines& lines, std::span<const Type> fields,
                   bool takes_count) {
  const std::size_t items = lines.count * lines.length;
  const Table table(steps, fields, Op::add, lines.length);
  if (std::ranges::any_of(fields, is_float) &&
      table.bytes(lines.count) <= std::max(kCheapTableBytes, items * ir::bytes_of(fields) / 2)) {
    const auto bin = [&](Trace& trace) { return line_of(Index(trace.own_index()), lines); };
    table.add_steps(steps, items, {.bins = lines.count, .bin = bin, .takes_count = takes_count}, fold);
  } else {
    add_fields(
        steps,
        {.kind = ir::Kind::reduce, .inputs = items, .outputs = lines.count, .lines = lines, .takes_count = takes_count},
        fold, fields, {});
  }
}

void submit_exact_sum(QueueState& queue, const Call& call, const Cut* cut) {
  const backend::Lines lines = cut != nullptr ? lines_of(queue, call, *cut) : backend::Lines{1, call.inputs};
  check_sizes(queue, call, lines.count, cut != nullptr ? ", one for each line" : "");

  Steps steps(queue, call.primitive);
  add_exact_sum(steps, Fold::of(call), lines, Survey(steps, call, nullptr, false).fields, cut == nullptr);
  steps.run();
}

}  // namespace upsweep::detail
