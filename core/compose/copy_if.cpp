// A scan that counts the items to keep, and carries each one along to its store. An item that is too wide for an
// accumulator is instead read again there.
//
// A tile's results land in earlier tiles, which another block or thread may have yet to read, or may read again. So in
// place they go to a copy, and are moved back from there.

#include "compose/copy_if.hpp"

#include <algorithm>
#include <optional>

#include "compose/cargo.hpp"
#include "compose/ranking.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {
namespace {

bool fits_in_accumulator(const Trace& trace, Ref mark, std::span<const Ref> item) {
  std::size_t bytes = ir::size_of(trace.type_of(mark));
  for (const Ref field : item) bytes += ir::size_of(trace.type_of(field));
  return bytes <= ir::kMostAccumulatorBytes;
}

class Compaction {
 public:
  Compaction(Steps& steps, const Call& call, const Filter& filter, const View& count)
      : steps_(steps), call_(call), filter_(filter), count_(count) {}

  void add_steps() {
    steps_.add({.kind = ir::Kind::inclusive_scan, .inputs = call_.inputs, .outputs = call_.inputs, .takes_count = true},
               [&](Trace& trace) { record_scan(trace); });
    if (!copy_) return;
    steps_.add({.kind = ir::Kind::map, .inputs = room(), .outputs = room(), .takes_count = true},
               [&, &copy = *copy_](Trace& trace) { record_move_back(trace, copy); });
  }

 private:
  /// The most results that can be stored.
  [[nodiscard]] std::size_t room() const { return std::min(call_.inputs, call_.outputs); }

  void record_scan(Trace& trace) {
    trace.begin(Stage::load);
    Refs item = filter_(trace);
    const Ref flag = Mark::of(trace, Value<bool>(item.back())).ref();
    trace.end_with_mark(flag, ir::Marking::ranks);
    item.pop_back();
    // With no items, none sets the count. This step is complete first, and so runs first.
    if (call_.inputs == 0 || trace.has_count()) add_clearing(steps_, Buffer<std::size_t>(count_));
    if (stores_over_input(trace, item)) allocate_copy(item.size());
    const bool is_carried = fits_in_accumulator(trace, flag, item);
    if (!is_carried) item.clear();
    trace.end_with(item);

    const Refs prefix = record_ranking(trace);
    const Mark mark(trace, prefix.front());
    when(mark.last_flag(), [&] {
      if (!is_carried) item = load_again(trace);
      store(trace, mark.earlier_flags(), is_carried ? std::span(prefix).subspan(1) : std::span<const Ref>(item));
    });
    store_count(trace, count_, mark.earlier_flags() + mark.last_flag(), call_.outputs);
  }

  /// It records only the `store`, so that a call which is not in place pays little for the question.
  [[nodiscard]] bool stores_over_input(const Trace& scan, std::span<const Ref> item) const {
    Trace trial(steps_.queue().device(), call_.primitive, call_.inputs,
                call_.outputs == kAnySize ? room() : call_.outputs);
    trial.begin(Stage::store);
    Refs zeros(item.size(), trial.memory());
    std::ranges::transform(item, zeros.begin(), [&](Ref field) { return trial.constant(scan.type_of(field), 0); });
    trial.invoke(call_, Stage::store, zeros);
    return writes_over(trial.slots(), trial.accesses(), scan.slots(), scan.accesses());
  }

  /// Any other overlap is refused, here or with the scan.
  void allocate_copy(std::size_t fields) {
    const Probe seen = probe(steps_.queue(), call_);
    if (seen.is_in_place) copy_.emplace(steps_, std::span(seen.fields).first(fields), room());
  }

  Refs load_again(Trace& trace) const {
    Refs item = Items{call_.inputs, 0, filter_}.at(trace, Index(trace.own_index()));
    item.pop_back();
    return item;
  }

  void store(Trace& trace, Index rank, std::span<const Ref> item) const {
    if (copy_) {
      copy_->set(trace, rank, item);
    } else {
      store_at(trace, call_, rank, item);
    }
  }

  void record_move_back(Trace& trace, const Stash& copy) const {
    trace.begin(Stage::store);
    const Index rank(trace.own_index());
    trace.stop_at(Count{count_, Type::u64, false});
    store_at(trace, call_, rank, copy.at(trace, rank));
  }

  Steps& steps_;
  const Call& call_;
  const Filter& filter_;
  const View& count_;
  std::optional<Stash> copy_;
};

}  // namespace

void add_copy_if(Steps& steps, const Call& call, const Filter& filter, const View& count) {
  Compaction(steps, call, filter, count).add_steps();
}

void submit_copy_if(QueueState& queue, const Call& call, const View& count) {
  check_sizes(queue, call, kAnySize);
  const Filter filter = [&](Trace& trace) { return trace.invoke(call, Stage::load); };
  Steps steps(queue, call.primitive);
  add_copy_if(steps, call, filter, count);
  steps.run();
}

}  // namespace upsweep::detail
