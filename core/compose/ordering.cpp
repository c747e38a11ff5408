#include "compose/ordering.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "compose/accumulators.hpp"

namespace upsweep::detail {
namespace {

Value<bool> compared(Trace& trace, Op op, Ref a, Ref b) {
  return Value<bool>(trace.operation(op, Type::boolean, std::array{a, b}));
}

/// Counts up from the middle for a positive float, and down for a negative one, so that the two zeros meet. It is all
/// in integers, as a device may take a subnormal for 0.
Ref sortable_float(Trace& trace, Ref number, std::uint64_t infinity, Type type) {
  const auto constant = [&](std::uint64_t bits) { return trace.constant(type, bits); };
  const Ref bits = is_float(trace.type_of(number)) ? trace.operation(Op::float_bits, type, std::array{number}) : number;
  const Ref middle = constant(ir::highest(type) / 2 + 1);
  const Ref magnitude = trace.like_first(Op::bit_and, {bits, constant(ir::highest(type) / 2)});
  const Ref ordered = trace.like_first(
      Op::select, {trace.like_first(Op::add, {middle, magnitude}), trace.like_first(Op::subtract, {middle, magnitude}),
                   compared(trace, Op::less, bits, middle).ref()});
  return trace.like_first(Op::select, {constant(ir::highest(type)), ordered,
                                       compared(trace, Op::less, constant(infinity), magnitude).ref()});
}

Refs packed(Trace& trace, std::span<const Ref> fields) {
  std::size_t bytes = 0;
  for (const Ref field : fields) bytes += size_of(trace.type_of(field));
  Refs words(trace.memory());
  // `bytes` counts those that are still to come, and so lie below the field at hand.
  for (const Ref field : fields) {
    const std::size_t end = bytes;
    bytes -= size_of(trace.type_of(field));
    for (std::size_t word = (end + 7) / 8; word-- > bytes / 8;) {
      const bool is_new = words.empty() || 8 * (word + 1) <= end;
      const Type type = is_new ? integer_type(std::bit_ceil(std::min<std::size_t>(end - 8 * word, 8)), false)
                               : trace.type_of(words.back());
      const auto shifted = [&](Op op, Ref value, std::size_t by) {
        return by == 0 ? value : trace.like_first(op, {value, trace.constant(trace.type_of(value), 8 * by)});
      };
      const Ref part = 8 * word <= bytes ? shifted(Op::shift_left, trace.cast(field, type), bytes - 8 * word)
                                         : trace.cast(shifted(Op::shift_right, field, 8 * word - bytes), type);
      if (is_new) {
        words.push_back(part);
      } else {
        words.back() = trace.like_first(Op::bit_or, {words.back(), part});
      }
    }
  }
  if (words.empty()) words.push_back(trace.constant(Type::u8, 0));
  return words;
}

}  // namespace

Ref record_sortable(Ref number, std::uint64_t infinity, bool is_descending) {
  Trace& trace = Trace::current();
  const Type from = trace.type_of(number);
  const Type type = integer_type(size_of(from), false);
  Ref key = infinity != 0 ? sortable_float(trace, number, infinity, type) : trace.cast(number, type);
  if (infinity == 0 && is_signed(from))
    key = trace.like_first(Op::bit_xor, {key, trace.constant(type, ir::highest(from) + 1)});
  return is_descending ? trace.like_first(Op::bit_not, {key}) : key;
}

Value<bool> is_below(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) {
  const Value<bool> here = compared(trace, Op::less, a.front(), b.front());
  if (a.size() == 1) return here;
  return here || (compared(trace, Op::equal, a.front(), b.front()) && is_below(trace, a.subspan(1), b.subspan(1)));
}

Value<bool> is_same_key(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) {
  const Value<bool> here = compared(trace, Op::equal, a.front(), b.front());
  return a.size() == 1 ? here : here && is_same_key(trace, a.subspan(1), b.subspan(1));
}

Refs Ordering::key(Trace& trace, std::span<const Ref> item) const {
  Refs words = packed(trace, trace.invoke(order_.call, Stage::order, item));
  if (is_reversed_) {
    for (Ref& word : words) word = trace.like_first(Op::bit_not, {word});
  }
  return words;
}

Value<bool> Ordering::precedes(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) const {
  if (has_key()) {
    const Refs first = key(trace, a);
    return is_below(trace, first, key(trace, b));
  }
  if (is_reversed_) std::swap(a, b);
  return Value<bool>(
      invoke_on_pair(trace, order_.call, Stage::order, a.first(order_.fields), b.first(order_.fields)).front());
}

Value<bool> Ordering::ties(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) const {
  if (has_key()) {
    const Refs first = key(trace, a);
    return is_same_key(trace, first, key(trace, b));
  }
  const Value<bool> is_before = precedes(trace, a, b);
  return !(is_before || precedes(trace, b, a));
}

}  // namespace upsweep::detail
