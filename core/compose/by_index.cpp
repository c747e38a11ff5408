// Bins. An operator that needs no order goes through a table, and on some devices so does a sum of floats. Any other
// sorts the items by index, and takes each bin as a segment.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "calls/lines.hpp"
#include "compose/bins.hpp"
#include "compose/row_groups.hpp"
#include "compose/search.hpp"
#include "compose/segments.hpp"
#include "compose/table.hpp"

namespace upsweep::detail {
namespace {

/// A table of limbs may take as much memory as the sort would, or this much.
constexpr std::size_t kAllowedTableBytes = 1 << 20;
constexpr std::size_t kSortBytesPerItem = 16;
/// With any more, the limbs that are in use outgrow the caches, and a sort is quicker.
constexpr std::size_t kMostBinsWithLimbs = 1 << 22;

/// With fewer, the partial sums of the cells would take more memory than a sort.
constexpr std::size_t kTreeItemsPerCell = 32;

/// The order of items by an integer that comes first in them.
Order order_by_index(Primitive primitive) {
  static constexpr auto kKey = [](Stage /*order*/) { record_result(record_sortable(record_parameter(), 0, false)); };
  return {describe(primitive, 0, 0, kKey), Order::Form::key, 1};
}

/// A reduce in which each index names the bin of `width` items.
class Bins {
 public:
  Bins(Steps& steps, const Items& indices, std::size_t count, std::size_t width)
      : steps_(steps), indices_(indices), count_(count), width_(width) {}

  void add_steps(const Fold& fold, const Survey& survey) const {
    survey.require_empty(steps_, fold);
    if (count_ == 0) {
      steps_.add({.kind = ir::Kind::map, .inputs = indices_.count, .outputs = indices_.count, .takes_count = true},
                 [&](Trace& trace) {
                   trace.stop_at(survey.counts);
                   trace.begin(Stage::store);
                   checked(trace, indices_.load(trace));
                 });
    } else if (sums_by_trees(fold, survey)) {
      Table::of_trees(steps_, survey.fields).add_steps(steps_, indices_.count, binning_of_items(survey), fold);
    } else if (!add_through_table(fold, survey)) {
      add_through_sort(fold, survey);
    }
  }

 private:
  void report(Trace& trace, Index index) const { trace.fault(ir::Cause::bad_bin, index.ref(), Index(count_).ref()); }

  /// One that is out of range is reported, and becomes the number of bins.
  Index checked(Trace& trace, std::span<const Ref> given) const {
    const Index index = as_index(trace, given);
    when(index >= count_, [&] { report(trace, index); });
    return min(index, count_);
  }

  [[nodiscard]] bool add_through_table(const Fold& fold, const Survey& survey) const {
    if (!fold.is_exact && !survey.ignores_order()) return false;
    const Table table(steps_, survey.fields, survey.builtin.op.value_or(Op::add), indices_.count);
    const std::size_t items = indices_.count * width_;
    const std::size_t bytes = table.bytes(count_ * width_);
    const bool has_limbs = !survey.ignores_order();
    if (bytes == SIZE_MAX || (has_limbs && (count_ > kMostBinsWithLimbs ||
                                            bytes > std::max(kAllowedTableBytes, kSortBytesPerItem * items)))) {
      return false;
    }

    if (width_ > 1) {
      const auto bin = [&](Trace& trace) {
        const Index item(trace.own_index());
        return (checked(trace, indices_.at(trace, item / width_)) * width_ + item % width_).ref();
      };
      table.add_steps(steps_, items, {count_ * width_, bin}, fold);
      return true;
    }
    table.add_steps(steps_, items, binning_of_items(survey), fold);
    return true;
  }

  [[nodiscard]] bool sums_by_trees(const Fold& fold, const Survey& survey) const {
    const Type type = survey.fields.front();
    const std::size_t cells = count_ * survey.fields.size();
    return width_ == 1 && !fold.is_exact && !fold.init && survey.builtin.op == Op::add && is_float(type) &&
           std::ranges::count(survey.fields, type) == std::ssize(survey.fields) &&
           cells * kTreeItemsPerCell <= indices_.count && steps_.queue().device().backend().sums_by_trees(cells);
  }

  /// For a width of 1.
  [[nodiscard]] Binning binning_of_items(const Survey& survey) const {
    // A negative index must stay out of range.
    const Type given = survey.key_fields.front();
    const bool is_narrow = size_of(given) <= 4 && count_ <= INT32_MAX;
    const auto bin = [this, is_narrow](Trace& trace) {
      return trace.cast(indices_.load(trace).front(), is_narrow ? Type::u32 : Type::u64);
    };
    const auto report_bin = [this, given](Trace& trace) {
      report(trace, as_index(trace, std::array{trace.cast(trace.own_index(), given)}));
    };
    return {count_, bin, report_bin, true};
  }

  void add_through_sort(const Fold& fold, const Survey& survey) const {
    const std::array key{integer_type(std::bit_ceil<std::size_t>((std::bit_width(count_) + 7U) / 8), false)};
    const auto load = [&](Trace& trace) {
      return Refs({trace.cast(checked(trace, indices_.load(trace)).ref(), key[0])}, trace.memory());
    };
    const Order order = order_by_index(steps_.primitive());
    const Grouping grouping(steps_, {indices_.count, 0, load}, key, order, fold, survey, width_);
    const Stash offsets = add_offsets(grouping.keys(), survey.counts);
    if (width_ > 1 && !fold.is_exact) {
      add_row_groups(steps_, grouping, offsets, fold, survey);
      return;
    }

    const auto bounds = [&](Trace& trace, Index result) {
      if (width_ == 1) return bounds_between(trace, offsets, result);
      const Bounds rows = bounds_between(trace, offsets, result / width_);
      const Index column = result % width_;
      return Bounds{rows.place * width_ + column * rows.length, rows.length, column * indices_.count + rows.place};
    };
    add_segmented(steps_, {indices_.count * width_, count_ * width_, bounds}, count_ * width_, grouping.sorted_fold());
  }

  /// Searches the sorted indices for each bin.
  [[nodiscard]] Stash add_offsets(const Stash& sorted, std::span<const Count> counts) const {
    const Type type = position_type(sorted.size() + 1);
    Stash offsets(steps_, std::array{type}, count_ + 1);
    steps_.add({ir::Kind::map, offsets.size(), offsets.size()}, [&](Trace& trace) {
      trace.begin(Stage::store);
      const Index bin(trace.own_index());
      const Index items(trace.least_of(counts, sorted.size(), false));
      const Index first = partition_point(sorted.size(), [&] {
        const Value<bool> is_below = as_index(trace, sorted.read(trace)) < bin;
        return counts.empty() ? is_below
                              : is_below && Index(trace.input_index(sorted.size(), Direction::forward)) < items;
      });
      offsets.write(trace, std::array{trace.cast(first.ref(), type)});
    });
    return offsets;
  }

  Steps& steps_;
  const Items& indices_;
  std::size_t count_;
  std::size_t width_;
};

}  // namespace

std::size_t checked_width(const QueueState& queue, const Call& call, const Call& indices, const Cut* rows) {
  check_sizes(queue, call, is_scan(call.primitive) ? call.inputs : call.outputs);
  if (rows != nullptr && rows->form != Cut::Form::rows)
    refuse(queue, call, "by_index takes a whole input or its rows, and not its columns or an axis");
  const backend::Lines lines = rows != nullptr ? lines_of(queue, call, *rows) : backend::Lines{call.inputs, 1};
  if (indices.inputs != lines.count) {
    refuse(queue, call,
           fmt::format("the sizes differ: the input has {} {} and there are {} indices; give one index for each",
                       lines.count, rows != nullptr ? "rows" : "items", indices.inputs));
  }
  if (!is_scan(call.primitive) && call.outputs % lines.length != 0) {
    refuse(queue, call,
           fmt::format("the output has {} items, which is no whole number of rows of {}; give it a row for each bin",
                       call.outputs, lines.length));
  }
  return lines.length;
}

void add_bins(Steps& steps, const Call& indices, std::size_t bins, std::size_t width, const Fold& fold,
              const Survey& survey) {
  Bins(steps, Items::of(indices), bins, width).add_steps(fold, survey);
}

void submit_by_index(QueueState& queue, const Call& call, const Call& indices, const Cut* rows) {
  const std::size_t width = checked_width(queue, call, indices, rows);
  Steps steps(queue, call.primitive);
  const Survey survey(steps, call, &indices, !is_scan(call.primitive));
  if (rows != nullptr && !survey.counts.empty()) refuse(queue, call, kNoCount);
  const Fold fold = Fold::of(call);
  if (is_scan(call.primitive)) {
    const Order order = order_by_index(call.primitive);
    Grouping(steps, Items::of(indices), survey.key_fields, order, fold, survey, width)
        .add_by_groups(steps, nullptr, call.outputs, {});
  } else {
    add_bins(steps, indices, call.outputs / width, width, fold, survey);
  }
  steps.run();
}

Fold counting(const Call& call, std::uint64_t most) {
  const auto one = [&call](Trace& trace) {
    return Refs({trace.constant(call.inputs <= UINT32_MAX ? Type::u32 : Type::u64, 1)}, trace.memory());
  };
  const auto store = [&call, most](Trace& trace, std::span<const Ref> total) {
    const Index count = as_index(trace, total);
    if (most < ir::highest(trace.type_of(total.front())))
      when(count > most, [&] { trace.fault(ir::Cause::narrow_count, count.ref(), Index(most).ref()); });
    trace.invoke(call, Stage::store, std::array{count.ref()});
  };
  return {{}, one, add_numbers, store};
}

void add_histogram(Steps& steps, const Call& call, const Fold& fold) {
  Call indices = call;
  indices.outputs = kAnySize;
  add_bins(steps, indices, call.outputs, 1, fold, Survey(steps, fold, call.inputs, call.outputs, &indices, true));
}

void submit_histogram(QueueState& queue, const Call& call, std::uint64_t most) {
  check_sizes(queue, call, call.outputs);
  Steps steps(queue, call.primitive);
  add_histogram(steps, call, counting(call, most));
  steps.run();
}

}  // namespace upsweep::detail
