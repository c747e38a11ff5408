// sort, sort_by_key and argsort.

#include "compose/sort.hpp"

#include <fmt/core.h>

#include <array>

#include "calls/lines.hpp"
#include "compose/offsets.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {
namespace {

/// Moving an item that is any wider, in every pass, takes longer than reading it again at the end.
constexpr std::size_t kMostQuickBytes = 32;

/// Where only some are kept, few are read again.
constexpr std::size_t kMostPickedBytes = 16;

Cargo::Form quickest_form(const Items& items, const Ordering& ordering, bool keeps_all = true) {
  if (!ordering.has_key()) return Cargo::whole_if_possible(items);
  return items.bytes <= (keeps_all ? kMostQuickBytes : kMostPickedBytes) ? Cargo::Form::items : Cargo::Form::positions;
}

/// What a sort takes alone: lines, or segments between offsets. Bad offsets leave every segment empty.
class SortParts {
 public:
  SortParts(Steps& steps, const Sorting& sorting)
      : offsets_(sorting.offsets),
        items_(sorting.items.inputs),
        lines_(lines_of(steps.queue(), sorting)),
        is_whole_(sorting.cut == nullptr && offsets_ == nullptr) {
    if (offsets_ == nullptr) return;
    check_offset_count(steps.queue(), *offsets_);
    lines_.count = offsets_->inputs - 1;
    are_bad_ = steps.temporary<bool>(1);
    steps.add({ir::Kind::reduce, offsets_->inputs, 1}, [&](Trace& trace) { record_check(trace); });
  }

  [[nodiscard]] const backend::Lines& lines() const { return lines_; }

  [[nodiscard]] Step step(const Room& room = {}) const {
    return {.kind = ir::Kind::sort,
            .inputs = items_,
            .outputs = items_,
            .lines = lines_,
            .has_segments = offsets_ != nullptr,
            .room = room,
            .takes_count = is_whole_};
  }

  /// Records the kernel's `offset`, if it has one.
  void record(Trace& trace) const {
    if (offsets_ == nullptr) return;
    trace.begin(Stage::offset);
    const Index offset = offset_at(trace, Items::of(*offsets_), Index(trace.own_index()));
    trace.end_with(std::array{select(are_bad(), std::size_t{0}, offset).ref()});
  }

  [[nodiscard]] Value<bool> are_bad() const {
    return offsets_ == nullptr ? Value<bool>(constant<false>)
                               : Value<bool>(record_scalar(are_bad_.view(), Type::boolean));
  }

 private:
  void record_check(Trace& trace) const {
    trace.begin(Stage::load);
    trace.end_with(std::array{check_offset_at_hand(trace, *offsets_, items_).ref()});
    trace.begin(Stage::combine);
    const Refs both = trace.parameters();
    trace.end_with(std::array{trace.like_first(Op::bit_or, {both[0], both[1]})});
    trace.begin(Stage::store);
    are_bad_.receive(Value<bool>(trace.parameters().front()), Direction::forward);
  }

  const Call* offsets_;
  std::size_t items_;
  backend::Lines lines_;
  bool is_whole_;
  Buffer<bool> are_bad_;
};

/// Sorts positions, gathers the items into a copy, and moves that back. The sort borrows the copy's memory.
void add_wide_sort_in_place(Steps& steps, const SortParts& parts, const Call& call, const Items& items,
                            const Ordering& ordering, const Probe& seen) {
  const Type type = position_type(items.count);
  const Stash positions(steps, std::array{type}, items.count);
  const Stash copy(steps, seen.fields, items.count);
  steps.add(parts.step(copy.room()), [&](Trace& trace) {
    Cargo cargo(items, ordering, Cargo::Form::positions);
    cargo.record_loads(trace);
    cargo.record_order(trace);
    positions.write(trace, std::array{trace.cast(Cargo::stored_position(trace).ref(), type)});
    parts.record(trace);
  });
  const Step map{.kind = ir::Kind::map, .inputs = items.count, .outputs = items.count, .takes_count = true};
  steps.add(map, [&](Trace& trace) {
    trace.stop_at(seen.counts);
    trace.begin(Stage::store);
    const Index sorted = as_index(trace, positions.read(trace));
    copy.write(trace, items.at(trace, select(parts.are_bad(), Index(trace.own_index()), sorted)));
  });
  steps.add(map, [&](Trace& trace) {
    trace.stop_at(seen.counts);
    trace.begin(Stage::store);
    trace.invoke(call, Stage::store, copy.read(trace));
  });
}

}  // namespace

backend::Lines lines_of(const QueueState& queue, const Sorting& sorting) {
  return sorting.cut != nullptr ? lines_of(queue, sorting.items, *sorting.cut)
                                : backend::Lines{1, sorting.items.inputs};
}

void add_sort(Steps& steps, const Items& items, const Ordering& ordering, backend::Lines lines, std::size_t kept,
              const Storer& store, const Room& room, bool takes_count) {
  const bool keeps_all = kept == lines.length;
  lines.kept = keeps_all ? 0 : kept;
  Cargo cargo(items, ordering, quickest_form(items, ordering, keeps_all));
  steps.add({.kind = keeps_all ? ir::Kind::sort : ir::Kind::top_k,
             .inputs = items.count,
             .outputs = lines.count * kept,
             .lines = lines,
             .room = room,
             .takes_count = takes_count},
            [&](Trace& trace) { cargo.record(trace, store); });
}

void submit_sort(QueueState& queue, const Sorting& sorting) {
  const Call& call = sorting.items;
  check_sizes(queue, call, call.inputs);
  const Items items = Items::of(call, sorting.item_bytes);
  const Ordering ordering(sorting.order);
  Cargo::Form form = quickest_form(items, ordering);
  const Probe seen = form == Cargo::Form::positions ? probe(queue, call) : Probe{};
  if (seen.is_in_place) form = Cargo::whole_if_possible(items);

  Steps steps(queue, call.primitive);
  const SortParts parts(steps, sorting);
  if (seen.is_in_place && form == Cargo::Form::positions) {
    add_wide_sort_in_place(steps, parts, call, items, ordering, seen);
  } else {
    Cargo cargo(items, ordering, form);
    steps.add(parts.step(), [&](Trace& trace) {
      cargo.record(trace, storer_of(call));
      parts.record(trace);
    });
  }
  steps.run();
}

void submit_argsort(QueueState& queue, const Sorting& sorting, std::uint64_t most) {
  const Call& call = sorting.items;
  check_sizes(queue, call, call.inputs);
  Steps steps(queue, call.primitive);
  const SortParts parts(steps, sorting);
  const std::size_t length = parts.lines().length;
  const bool may_overflow = call.inputs != 0 && length - 1 > most;
  if (may_overflow && sorting.offsets == nullptr) {
    refuse(queue, call,
           fmt::format("the positions go up to {}, and the output holds at most {}; give it wider integers", length - 1,
                       most));
  }

  const Items items = Items::of(call, sorting.item_bytes);
  const Ordering ordering(sorting.order);
  steps.add(parts.step(), [&](Trace& trace) {
    Cargo cargo(items, ordering, Cargo::Form::positions);
    cargo.begin_load(trace);
    if (sorting.offsets != nullptr) {
      trace.end_with_position(position_type(length));
    } else {
      const Ref index = trace.own_index();
      const bool is_cut = sorting.cut != nullptr && call.inputs != 0;
      trace.end_with(
          std::array{trace.cast(is_cut ? record_position(*sorting.cut, index) : index, position_type(length))});
    }
    cargo.record_order(trace);
    const Index position = Cargo::stored_position(trace);
    if (may_overflow)
      when(position > most, [&] { trace.fault(ir::Cause::narrow_position, position.ref(), Index(most).ref()); });
    trace.invoke(call, Stage::store, std::array{position.ref()});
    parts.record(trace);
  });
  steps.run();
}

}  // namespace upsweep::detail
