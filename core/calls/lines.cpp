// Rows, columns and axes.

#include "calls/lines.hpp"

#include <fmt/format.h>

#include <functional>
#include <numeric>
#include <upsweep/arithmetic.hpp>
#include <upsweep/segments.hpp>
#include <upsweep/totals.hpp>
#include <utility>

#include "calls/steps.hpp"

namespace upsweep::detail {
namespace {

backend::Lines lines_along(const QueueState& queue, const Call& call, std::span<const std::size_t> extents,
                           std::size_t axis) {
  if (axis >= extents.size()) {
    refuse(queue, call,
           fmt::format("axis {} is out of range for {} extents; axes count from 0", static_cast<std::ptrdiff_t>(axis),
                       extents.size()));
  }
  backend::Lines lines{1, extents[axis], 1};
  bool overflows = false;
  for (std::size_t other = 0; other < extents.size(); ++other) {
    if (other != axis) overflows |= __builtin_mul_overflow(lines.count, extents[other], &lines.count);
    if (other > axis) lines.stride *= extents[other];
  }
  std::size_t product = 0;
  overflows |= __builtin_mul_overflow(lines.count, lines.length, &product);
  if (overflows || product != call.inputs) {
    const std::string list = fmt::format("{}", fmt::join(extents, ", "));
    refuse(queue, call,
           fmt::format("the product of the extents {{{:.200}}} {}, but the input has {} items; give extents that "
                       "multiply to its size",
                       list, overflows ? "overflows" : fmt::format("is {}", product), call.inputs));
  }
  return lines;
}

}  // namespace

backend::Lines lines_of(const QueueState& queue, const Call& call, const Cut& cut) {
  if (cut.form == Cut::Form::along) return lines_along(queue, call, cut.extents, cut.number);
  const bool is_rows = cut.form == Cut::Form::rows;
  if (cut.number == 0 || call.inputs % cut.number != 0) {
    refuse(queue, call,
           fmt::format("a {} of {} does not divide the input's {} items; slice the input to whole rows",
                       is_rows ? "row length" : "width", cut.number, call.inputs));
  }
  if (is_rows) return {call.inputs / cut.number, cut.number, 1};
  return {cut.number, call.inputs / cut.number, cut.number};
}

Cut cut_along(std::span<const std::size_t> extents, std::size_t axis) try {
  return {Cut::Form::along, axis, {extents.begin(), extents.end()}};
} catch (const std::bad_alloc& failure) {
  backend::fail_without_device("along", failure);
}

std::size_t count_lines(const Cut& cut, std::size_t items) {
  if (cut.form == Cut::Form::columns) return cut.number;
  if (cut.form == Cut::Form::rows) return cut.number == 0 ? 0 : items / cut.number;
  std::size_t count = 1;
  for (const std::size_t& extent : cut.extents)
    count *= std::cmp_equal(&extent - cut.extents.begin(), cut.number) ? 1 : extent;
  return count;
}

Ref record_position(const Cut& cut, Ref index) {
  const Value<std::size_t> flat(index);
  if (cut.form != Cut::Form::along) return (cut.form == Cut::Form::rows ? flat % cut.number : flat / cut.number).ref();
  const auto inner = std::span(cut.extents).subspan(cut.number + 1);
  return (flat / std::accumulate(inner.begin(), inner.end(), std::size_t{1}, std::multiplies()) %
          cut.extents[cut.number])
      .ref();
}

void submit_lines(QueueState& queue, const Call& call, const Cut& cut) {
  const ir::Kind kind = kind_of(call.primitive);
  const backend::Lines lines = lines_of(queue, call, cut);
  const std::size_t outputs = ir::stores_each_item(kind) ? call.inputs : lines.count;
  check_sizes(queue, call, outputs, ir::stores_each_item(kind) ? "" : ", one for each line");

  Steps steps(queue, call.primitive);
  steps.add({.kind = kind, .inputs = call.inputs, .outputs = outputs, .lines = lines, .is_alone = true},
            [&](Trace& trace) { record_plainly(trace, call); });
  steps.run();
}

}  // namespace upsweep::detail
