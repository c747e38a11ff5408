// Segments between offsets. One pass over the offsets marks where they fall, and deals with the empty segments; the
// scan then needs only those marks.

#include <cstdint>

#include "compose/offsets.hpp"
#include "compose/segmented.hpp"

namespace upsweep::detail {
namespace {

/// What the pass over the offsets leaves in a temporary, for each position from 0 to the input's size.
class Marks {
 public:
  Marks(Steps& steps, const Call& call) {
    const std::size_t bounds = 2 * (call.inputs / kGroup + 1) + 1;
    const std::size_t words = (call.inputs / 64 + 1) * 2;
    all_ = steps.temporary<std::size_t>(bounds + words / 2);
    all_empties_ = all_.slice(0, 1);
    empties_ = all_.slice(1, bounds - 1);
    bits_ = Buffer<std::uint32_t>({all_.view().storage, 8 * bounds, words});
  }

  [[nodiscard]] const Buffer<std::size_t>& all() const { return all_; }

  /// Call this once for each item that ends a segment.
  void flag(Index item) const { atomic_add(bits_, item >> constant<5>, constant<1U> << item); }
  [[nodiscard]] Value<bool> is_flagged(Index item) const {
    return bits_.at_or(item >> constant<5>, constant<0>) >> item & constant<1U>;
  }

  /// Positions are in groups. Each keeps how many segments are empty up to its first offset, and up to its last.
  static Index group_of(Index position) { return position >> constant<9>; }
  void set_empties(Index position, bool at_last, Index count) const {
    store(empties_, place(position, at_last), count);
  }
  [[nodiscard]] Index empties(Index position, bool at_last) const {
    return empties_.at_or(place(position, at_last), constant<0>);
  }

  void set_all_empties(Index count) const { store(all_empties_, constant<0U>, count); }
  [[nodiscard]] Value<bool> has_empties() const { return Index(record_scalar(all_empties_.view(), Type::u64)); }

 private:
  static constexpr std::size_t kGroup = 1 << 9;

  static Index place(Index position, bool at_last) {
    const Index first = group_of(position) * constant<2U>;
    return at_last ? first + constant<1U> : first;
  }

  Buffer<std::size_t> all_;
  Buffer<std::size_t> all_empties_;
  Buffer<std::size_t> empties_;
  Buffer<std::uint32_t> bits_;
};

/// A scan that counts the empty segments, and does the rest as it stores. Without a reduce, nothing uses the count.
void record_marking(Trace& trace, const Call& call, const Call& offsets, const EmptyResult& empty, const Marks& marks) {
  trace.begin(Stage::load);
  const auto [end, start] = offset_and_previous(trace, offsets);
  trace.end_with(std::array{record_as<std::size_t>(start == end)});

  trace.begin(Stage::combine);
  const Refs counts = trace.parameters();
  trace.end_with(std::array{trace.like_first(Op::add, {counts[0], counts[1]})});

  trace.begin(Stage::store);
  const Index empties = Index(trace.parameters().front()) - constant<1U>;  // the first offset is its own neighbour
  const Index at(trace.output_index(Direction::forward));
  const Index offset = offset_at(trace, offsets, at);
  const Index previous = offset_at(trace, offsets, at - (at != constant<0U>));
  const CheckedOffset checked(trace, offsets, call.inputs, at, offset, previous);

  trace.allow_stores(true);
  when(!checked.is_bad, [&] {
    when(offset != previous, [&] { marks.flag(offset - constant<1U>); });
    if (call.primitive != Primitive::reduce) return;
    when(offset == previous && !checked.is_first,
         [&] { store_at(trace, call, at - constant<1U>, empty.record(trace)); });
    when(Marks::group_of(offset) != Marks::group_of(previous), [&] {
      marks.set_empties(previous, true, empties);
      marks.set_empties(offset, false, empties);
    });
    when(checked.is_last, [&] {
      marks.set_empties(offset, true, empties);
      marks.set_all_empties(empties);
    });
  });
}

class MarkedScan final : public SegmentedScan {
 public:
  MarkedScan(const Call& call, const EmptyResult& empty, const Call& offsets, const Marks& marks)
      : SegmentedScan(call, empty), offsets_(offsets), marks_(marks) {}

 private:
  Value<bool> starts_segment(Index item) override {
    return item == constant<0U> || marks_.is_flagged(item - constant<1U>);
  }

  Value<bool> ends_segment(Index item, Refs& /*carried*/) override {
    offset_at(trace(), offsets_, item);  // unused, but an output that overlaps the offsets is then refused
    return marks_.is_flagged(item);
  }

  void store_total(Index item, Index rank, std::span<const Ref> total, std::span<const Ref> /*carried*/) override {
    const Index segment =
        cond(marks_.has_empties(), [&] { return segment_ending_with(item, rank); }, [&] { return rank; });
    store_at(trace(), call(), segment, total);
  }

  /// It is the first to reach this far. Only empty ones that end nearby leave anything to search.
  Index segment_ending_with(Index item, Index rank) {
    const Index end = item + constant<1U>;
    const auto found = loop(
        std::tuple(rank + marks_.empties(end, false), rank + marks_.empties(end, true)),
        [](Index low, Index high) { return low < high; },
        [&](Index low, Index high) {
          const Index middle = low + ((high - low) >> constant<1>);
          const Index next = middle + constant<1U>;
          return select(offset_at(trace(), offsets_, next) < end, std::tuple(next, high), std::tuple(low, middle));
        });
    return std::get<0>(found);
  }

  const Call& offsets_;
  const Marks& marks_;
};

}  // namespace

void submit_by_offsets(QueueState& queue, Call call, const Call& offsets) {
  check_offset_count(queue, offsets);
  const bool is_reduce = call.primitive == Primitive::reduce;
  check_sizes(queue, call, is_reduce ? offsets.inputs - 1 : call.inputs, is_reduce ? ", one for each segment" : "");
  if (is_reduce) call.outputs = offsets.inputs - 1;  // a sink's too
  const EmptyResult empty(queue, call, call.primitive != Primitive::inclusive_scan);

  Steps steps(queue, call.primitive);
  const Marks marks(steps, call);
  add_clearing(steps, marks.all());
  steps.add({ir::Kind::inclusive_scan, offsets.inputs, offsets.inputs},
            [&](Trace& trace) { record_marking(trace, call, offsets, empty, marks); });
  MarkedScan(call, empty, offsets, marks).add_to(steps);
  steps.run();
}

}  // namespace upsweep::detail
