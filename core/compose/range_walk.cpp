// for_each of ranges. They are laid end to end, each with a point for each item and one for its end, so that a run of
// empty ones counts as work too. Each team of lanes then searches for its own share of the points, and walks it.

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>

#include "compose/ranges.hpp"
#include "compose/search.hpp"

namespace upsweep::detail {
namespace {

/// The points of a share. Long ones spare searches, but there should first be enough of them to fill any device.
constexpr std::size_t kShortestShare = 64;
constexpr std::size_t kLongestShare = 1024;
constexpr std::size_t kEnoughShares = 1 << 16;

/// Any team's lanes divide it.
Index share_of(Index points) {
  const Index wanted = points / constant<kEnoughShares * kShortestShare> * constant<kShortestShare>;
  return min(max(wanted, constant<kShortestShare>), constant<kLongestShare>);
}

class RangeWalk {
 public:
  RangeWalk(Steps& steps, const Call& call, const Call& ranges)
      : call_(call),
        ranges_(ranges),
        lanes_(steps.queue().device().backend().lanes_in_step()),
        ends_(steps, std::array{Type::u64, Type::u64}, ranges.inputs),
        walkers_(steps.temporary<std::size_t>(1)) {}

  void add_layout(Steps& steps) const {
    const auto load = [&](Trace& trace) {
      const Bounds own = checked_range(trace, Items::of(ranges_).load(trace), call_.inputs, Index(trace.own_index()));
      return Refs({(own.length + constant<1U>).ref(), (own.first.value() + own.length).ref()}, trace.memory());
    };
    const auto combine = [](Trace& trace, std::span<const Ref> a, std::span<const Ref> b) {
      return Refs({add_numbers(trace, a, b).front(), b[1]}, trace.memory());
    };
    const auto store = [&](Trace& trace, std::span<const Ref> end) {
      ends_.write(trace, end);
      when(Value<bool>(trace.is_last_item()), [&] {
        const Index points(end.front());
        set_cell(trace, walkers_.view(), ((points - constant<1U>) / share_of(points) + constant<1U>)*lanes_);
      });
    };
    steps.add({ir::Kind::inclusive_scan, ends_.size(), ends_.size()},
              [&](Trace& trace) { Fold{{}, load, combine, store}.record(trace); });
  }

  void add_walk(Steps& steps) const {
    const std::size_t shares_each = call_.inputs / kShortestShare + 1;
    const std::size_t most = std::min(ends_.size(), kMostItems / lanes_ / shares_each + 1) * shares_each * lanes_;
    steps.add({.kind = ir::Kind::map, .inputs = most, .outputs = most, .takes_count = true},
              [&](Trace& trace) { record_walk(trace); });
  }

 private:
  /// The point after a range's last, and its stop.
  [[nodiscard]] std::tuple<Index, Index> end_of(Trace& trace, Index range) const {
    const Refs end = ends_.at(trace, range);
    return {Index(end[0]), Index(end[1])};
  }

  void record_walk(Trace& trace) const {
    if (ends_.size() != 0) trace.stop_at(Count{walkers_.view(), Type::u64});
    trace.begin(Stage::store);
    const Index points = std::get<0>(end_of(trace, ends_.size() - 1));
    const Index share = share_of(points);
    const Index walker(trace.own_index());
    const Index first = (walker >> std::countr_zero(lanes_)) * share;
    const Index last = min(first + share, points);
    const Index found = partition_point(ends_.size(), [&] { return as_index(trace, ends_.read(trace)) <= first; });

    const auto step = [&](Index point, Index earlier, Index earlier_end, Index earlier_stop) {
      const auto is_past = [&](Index /*range*/, Index end, Index /*stop*/) { return end <= point; };
      const auto next = [&](Index range, Index /*end*/, Index /*stop*/) {
        return std::tuple_cat(std::tuple(range + constant<1U>), end_of(trace, range + constant<1U>));
      };
      const auto place = loop(std::tuple(earlier, earlier_end, earlier_stop), is_past, next);
      const Index left = std::get<1>(place) - point - constant<1U>;
      when(left != constant<0U>,
           [&] { store_at(trace, call_, std::get<0>(place), Items::of(call_).at(trace, std::get<2>(place) - left)); });
      return std::tuple_cat(std::tuple(point + lanes_), place);
    };
    const auto is_own = [&](Index point, Index /*range*/, Index /*end*/, Index /*stop*/) { return point < last; };
    loop(std::tuple_cat(std::tuple(first + (walker & (lanes_ - 1)), found), end_of(trace, found)), is_own, step);
  }

  const Call& call_;
  const Call& ranges_;
  std::size_t lanes_;
  Stash ends_;
  Buffer<std::size_t> walkers_;
};

}  // namespace

void add_range_walk(Steps& steps, const Call& call, const Call& ranges) {
  const RangeWalk walk(steps, call, ranges);
  walk.add_layout(steps);
  walk.add_walk(steps);
}

}  // namespace upsweep::detail
