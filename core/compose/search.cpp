// A binary search with no branches. Its steps depend only on the length, so that a warp, or a tile of the CPU's
// interpreter, takes them together. Whatever the items are, it reads only those in its part.

#include <array>
#include <upsweep/search.hpp>

#include "compose/cargo.hpp"

namespace upsweep::detail {
namespace {

/// I holds one more than the number of items.
template <class I>
Index bisect(Trace& trace, const Partitioned& items, Index first, Index length) {
  const auto is_open = [](Value<I> /*before*/, Value<I> answers) { return answers > constant<I{1}>; };
  // `before` is the last position that is known to go before, which at first may be -1.
  const auto halve = [&](Value<I> before, Value<I> answers) {
    const Value<I> half = answers >> constant<1U>;
    const Value<I> middle = before + half;
    trace.visit(Index(middle).ref(), items.count);
    const Value<bool> goes_before(items.goes_before(items.context));
    trace.leave();
    return std::tuple(select(goes_before, middle, before), answers - half);
  };
  const std::tuple start(Value<I>(first) - constant<I{1}>, Value<I>(length) + constant<I{1}>);
  return std::get<0>(loop(start, is_open, halve)) + constant<I{1}>;
}

Index search(Trace& trace, const Partitioned& items, Index first, Index length) {
  return items.count < UINT32_MAX ? bisect<std::uint32_t>(trace, items, first, length)
                                  : bisect<std::uint64_t>(trace, items, first, length);
}

/// A read from no items always fails. Unlike a plain fault, it counts only where its value is chosen.
Index refuse_bound(Trace& trace, Index bound) {
  Ref value;
  trace.gather({}, kFormat<std::size_t>, bound.ref(), nullptr, &value, ir::Cause::bad_part);
  return Index(value);
}

bool is_never(const Trace& trace, Ref condition) {
  const ir::Node& node = trace.node_of(condition);
  return node.op == Op::constant && node.bits() == 0;
}

}  // namespace

Ref record_partition_point(const Partitioned& items, const Ref* part) {
  Trace& trace = Trace::current();
  if (part == nullptr) return search(trace, items, constant<0U>, items.count).ref();

  const Index first(trace.cast(part[0], Type::u64));
  const Index last(trace.cast(part[1], Type::u64));
  const Value<bool> is_bad = first > last || last > items.count;
  Variable<std::size_t> found(search(trace, items, first, select(is_bad, constant<0U>, last - first)));
  when(is_bad, [&] { found.assign(refuse_bound(trace, select(last > items.count, last, first))); });
  return found.value().ref();
}

Ref record_goes_before(const Ref* key, const SoughtField* sought, std::size_t fields, bool ties_go_before) {
  Trace& trace = Trace::current();
  if (fields == 0) return trace.constant(Type::boolean, ties_go_before ? 1 : 0);
  const auto compared = [&](Op op) {
    return Value<bool>(trace.operation(op, Type::boolean, std::array{*key, sought->sortable}));
  };
  const bool is_exact = is_never(trace, sought->goes_before) && is_never(trace, sought->goes_after);
  if (is_exact && fields == 1) return compared(ties_go_before ? Op::less_equal : Op::less).ref();

  const Value<bool> nearest_goes_before(sought->goes_before);
  const Value<bool> nearest_goes_after(sought->goes_after);
  const auto breaks_tie = [&]() -> Value<bool> {
    if (fields == 1) return ties_go_before ? !nearest_goes_after : nearest_goes_before;
    const Value<bool> rest(record_goes_before(key + 1, sought + 1, fields - 1, ties_go_before));
    return is_exact ? rest : nearest_goes_before || (!nearest_goes_after && rest);
  }();
  const Value<bool> is_less = compared(Op::less);
  return (is_less || (compared(Op::equal) && breaks_tie)).ref();
}

SoughtField record_either(Ref condition, const SoughtField& a, const SoughtField& b) {
  const auto either = [&](Ref x, Ref y) { return Trace::current().like_first(Op::select, {x, y, condition}); };
  return {either(a.sortable, b.sortable), either(a.goes_before, b.goes_before), either(a.goes_after, b.goes_after)};
}

}  // namespace upsweep::detail
