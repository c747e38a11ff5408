#include "compose/grouping.hpp"

#include <array>

#include "compose/runs.hpp"
#include "compose/sort.hpp"
#include "ir/packing.hpp"

namespace upsweep::detail {

Grouping::Grouping(Steps& steps, const Items& keys, std::span<const Type> key_fields, const Order& order,
                   const Fold& fold, const Survey& survey, std::size_t width)
    : ordering_(order),
      fold_(fold),
      counts_(survey.counts),
      width_(width),
      scans_(is_scan(steps.primitive())),
      keys_(steps, key_fields, keys.count),
      values_(steps, survey.fields, width == 1 || scans_ ? keys.count * width : 0),
      positions_(steps, std::array{position_type(keys.count)}, width > 1 || scans_ ? keys.count : 0) {
  const Type position = position_type(keys.count);
  const bool has_values = width == 1;
  const bool has_positions = width > 1 || scans_;
  const auto load = [&](Trace& trace) {
    Refs item = keys.load(trace);
    if (has_values) {
      const Refs value = fold.load(trace);
      item.insert(item.end(), value.begin(), value.end());
    }
    if (has_positions) item.push_back(trace.cast(trace.input_index(keys.count, Direction::forward), position));
    return item;
  };
  const auto store = [&](Trace& trace, std::span<const Ref> item) {
    keys_.write(trace, item);
    if (has_values) values_.write(trace, item.subspan(key_fields.size()));
    if (has_positions) positions_.write(trace, item.last(1));
  };
  const std::size_t bytes = ir::bytes_of(key_fields) + (has_values ? ir::bytes_of(survey.fields) : 0) +
                            (has_positions ? size_of(position) : 0);
  add_sort(steps, {keys.count, bytes, load}, ordering_, {1, keys.count}, keys.count, store, {}, has_values);
  if (has_values || !scans_) return;

  // A scan's results may take the place of its items.
  steps.add({ir::Kind::map, values_.size(), values_.size()}, [&](Trace& trace) {
    trace.begin(Stage::store);
    values_.write(trace, input_at(trace, origin_at_hand(trace)));
  });
}

Index Grouping::origin(Trace& trace, Index position, Index column) const {
  return as_index(trace, positions_.at(trace, position)) * width_ + column;
}

Index Grouping::origin_at_hand(Trace& trace) const {
  const Index item(trace.own_index());
  if (width_ == 1) return as_index(trace, positions_.at(trace, item));
  return origin(trace, item % keys_.size(), item / keys_.size());
}

Refs Grouping::input_at(Trace& trace, Index index) const {
  return Items{keys_.size() * width_, 0, fold_.load}.at(trace, index);
}

Refs Grouping::item_at(Trace& trace, Index position, Index column) const {
  return input_at(trace, origin(trace, position, column));
}

Fold Grouping::sorted_fold() const {
  Fold sorted = fold_;
  sorted.load = [this](Trace& trace) {
    return width_ == 1 || scans_ ? values_.read(trace) : input_at(trace, origin_at_hand(trace));
  };
  if (!scans_) return sorted;
  sorted.store = [this](Trace& trace, std::span<const Ref> result) {
    trace.visit(origin_at_hand(trace).ref(), keys_.size() * width_);
    fold_.store(trace, result);
    trace.leave();
  };
  return sorted;
}

void Grouping::add_by_groups(Steps& steps, const Call* keys_out, std::size_t outputs, const View& count) const {
  const std::size_t items = keys_.size() * width_;
  // With rows, a key is followed by its column.
  const auto load = [&](Trace& trace) {
    if (width_ == 1) return keys_.read(trace);
    const Index item(trace.input_index(items, Direction::forward));
    Refs key = keys_.at(trace, item % keys_.size());
    key.push_back((item / keys_.size()).ref());
    return key;
  };
  const auto are_joined = [&](Trace& trace, std::span<const Ref> earlier, std::span<const Ref> later) {
    const Value<bool> ties = ordering_.ties(trace, earlier, later);
    return width_ == 1 ? ties : ties && Index(earlier.back()) == Index(later.back());
  };
  add_by_runs(steps, {{items, 0, load}, counts_, are_joined, keys_out}, outputs, sorted_fold(), count);
}

void submit_group_by(QueueState& queue, const Call& call, const Sorting& keys, const View& groups) {
  check_keys(queue, call, keys.items);
  Steps steps(queue, call.primitive);
  const Survey survey(steps, call, &keys.items, false);
  const Fold fold = Fold::of(call);
  const Grouping grouping(steps, Items::of(keys.items), survey.key_fields, keys.order, fold, survey, 1);
  grouping.add_by_groups(steps, is_scan(call.primitive) ? nullptr : &keys.items, call.outputs, groups);
  steps.run();
}

}  // namespace upsweep::detail
