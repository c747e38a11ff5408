// A merge whose store flags the items to keep, and then a copy_if.
//
// Of the items with one key, the first of `a` is matched with the first of `b`, the second with the second, and so on.
// An intersection keeps a's matched items, a difference its others, and a union all of a's and the unmatched of b's.
// An item's place in the merge, less its own position, says where its equals in the other input are. If the
// inputs are not sorted it may say anything, so it is clamped.

#include <cstdint>
#include <functional>
#include <upsweep/sets.hpp>
#include <vector>

#include "compose/copy_if.hpp"
#include "compose/sort.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {
namespace {

/// Whether the other input has more of an item's key than its own has before it. `follows(d)` is whether its own has
/// `d` before it, and `is_offered(d)` whether the other has `d`. They are asked only from 1 to `most`.
///
/// It gallops, and then bisects, to a `d` at which the two differ. Distinct keys take one round.
template <class I, class Follows, class IsOffered>
Value<bool> is_matched(Value<I> most, const Follows& follows, const IsOffered& is_offered) {
  // Both hold at `low`, and one of them fails past `high`.
  const auto is_open = [](Value<I> low, Value<I> high, auto /*verdict*/) { return low != high; };
  const auto narrow = [&](Value<I> low, Value<I> high, auto /*verdict*/) {
    const Value<I> before = low + min(low, (high - low) >> constant<1U>);
    const Value<I> d = before + constant<1U>;
    const Value<bool> own = follows(d);
    const Value<bool> other = is_offered(d);
    return std::tuple(select(own && other, d, low), select(own != other, low, select(own, high, before)),
                      other && !own);
  };
  return std::get<2>(loop(std::tuple(Value<I>(constant<0U>), most, Value<bool>(constant<false>)), is_open, narrow));
}

/// I holds the number of items in both inputs.
template <class I>
class SetOperation {
 public:
  SetOperation(const Sorting& sorting, const Call& second)
      : call_(sorting.items),
        a_(Items::of(sorting.items, sorting.item_bytes)),
        b_(Items::of(second, sorting.item_bytes)),
        ordering_(sorting.order) {}

  void run(QueueState& queue, const View& count) const {
    const bool is_union = call_.primitive == Primitive::set_union;
    Call candidates = call_;
    if (is_union) candidates.inputs += b_.count;
    check_sizes(queue, candidates, kAnySize);

    Steps steps(queue, call_.primitive);
    const Stash merged(steps, checked_fields(steps), is_union ? candidates.inputs : 0);
    const Buffer<bool> flags = steps.temporary<bool>(candidates.inputs);
    const auto decide = [&](Trace& trace, std::span<const Ref> placed) {
      const auto item = placed.first(placed.size() - 1);
      const Value<I> position(placed.back());
      if (is_union) {
        merged.write(trace, item);
        flag_in_merged_order(trace, item, position, flags);
      } else {
        flag_in_order_of_a(trace, item, position, flags);
      }
    };
    if (candidates.inputs != 0)
      add_merge(steps, with_positions(a_, 0), with_positions(b_, a_.count), ordering_, std::cref(decide));

    const auto filter = [&](Trace& trace) {
      Refs item = is_union ? merged.read(trace) : a_.load(trace);
      item.push_back(flags.trace(Direction::forward).ref());
      return item;
    };
    add_copy_if(steps, candidates, std::cref(filter), count);
    steps.run();
  }

 private:
  /// The types of an item's fields. It also refuses any overlap, which no one step would see the whole of.
  [[nodiscard]] std::vector<Type> checked_fields(const Steps& steps) const {
    Trace trace(steps.queue().device(), call_.primitive, a_.count,
                call_.outputs == kAnySize ? a_.count : call_.outputs);
    record_stage(trace, call_, Stage::load);
    trace.set_inputs(b_.count);
    trace.begin(Stage::load_second);
    const Refs item = b_.load(trace);
    ordering_.precedes(trace, item, item);
    record_stage(trace, call_, Stage::store);
    validate(trace, ir::Kind::merge);
    return steps.as_part_of_call([&] { return std::vector(trace.fields().begin(), trace.fields().end()); });
  }

  /// The items with their position as one more field, counted from `first`.
  static Items with_positions(const Items& items, std::size_t first) {
    const auto load = [&items, first](Trace& trace) {
      Refs item = items.load(trace);
      const Value<I> position = Index(trace.input_index(items.count, Direction::forward));
      item.push_back((position + Value<I>(first)).ref());
      return item;
    };
    return {items.count, items.bytes + sizeof(I), load};
  }

  void flag_in_order_of_a(Trace& trace, std::span<const Ref> item, Value<I> position, const Buffer<bool>& flags) const {
    when(position < Value<I>(a_.count), [&] {
      const Value<I> in_b(b_.count);
      const Value<I> smaller = min(Value<I>(Index(trace.own_index())) - position, in_b);
      const Value<I> last_smaller = smaller - constant<1U>;
      const Value<bool> is_in_both = is_matched(
          in_b - smaller, [&](Value<I> d) { return follows(trace, item, a_, position, d); },
          [&](Value<I> d) { return !ordering_.precedes(trace, item, b_.at(trace, last_smaller + d)); });
      trace.visit(Index(position).ref(), a_.count);
      flags.receive(call_.primitive == Primitive::set_intersection ? is_in_both : !is_in_both, Direction::forward);
      trace.leave();
    });
  }

  void flag_in_merged_order(Trace& trace, std::span<const Ref> item, Value<I> position,
                            const Buffer<bool>& flags) const {
    const Value<I> in_a(a_.count);
    Variable<bool> is_in_both(constant<false>);
    when(position >= in_a, [&] {
      const Value<I> own = position - in_a;
      const Value<I> no_greater = min(Value<I>(Index(trace.own_index())) - own, in_a);
      is_in_both.assign(is_matched(
          no_greater, [&](Value<I> d) { return follows(trace, item, b_, own, d); },
          [&](Value<I> d) { return !ordering_.precedes(trace, a_.at(trace, no_greater - d), item); }));
    });
    flags.receive(!is_in_both.value(), Direction::forward);
  }

  /// Whether the item, which is at `position` in `own`, has `d` equals before it. The order sees only real items.
  Value<bool> follows(Trace& trace, std::span<const Ref> item, const Items& own, Value<I> position, Value<I> d) const {
    const Refs earlier = own.at(trace, position - min(d, position));
    return d <= position && !ordering_.precedes(trace, earlier, item);
  }

  const Call& call_;
  Items a_;
  Items b_;
  Ordering ordering_;
};

}  // namespace

void submit_set_operation(QueueState& queue, const Sorting& sorting, const Call& second, const View& count) {
  check_sizes(queue, sorting.items, kAnySize);
  check_sizes(queue, second, kAnySize);
  if (sorting.items.inputs + second.inputs <= UINT32_MAX) {
    SetOperation<std::uint32_t>(sorting, second).run(queue, count);
  } else {
    SetOperation<std::uint64_t>(sorting, second).run(queue, count);
  }
}

}  // namespace upsweep::detail
