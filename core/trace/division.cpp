#include "trace/division.hpp"

#include <algorithm>
#include <bit>

#include "ir/evaluate.hpp"

namespace upsweep::detail {

// Granlund and Montgomery's method, on magnitudes: the multiplier has one bit more than a word, so that bit is added
// on.
Ref divide_by_known(Trace& trace, Op op, Ref dividend, Ref divisor) {
  const Type type = trace.type_of(dividend);
  const Type word = ir::size_of(type) == 8 ? Type::u64 : Type::u32;
  const auto bits = static_cast<unsigned>(8 * ir::size_of(word));
  const std::uint64_t extended = ir::convert(trace.known_value(divisor).value_or(0), type, Type::u64);
  const bool is_negative = ir::is_signed(type) && extended >> 63 != 0;
  const std::uint64_t magnitude = std::max<std::uint64_t>(is_negative ? 0 - extended : extended, 1);
  const auto height = static_cast<unsigned>(std::bit_width(magnitude - 1));
  const auto multiplier =
      static_cast<std::uint64_t>((((__uint128_t{1} << height) - magnitude) << bits) / magnitude + 1);

  const bool is_constant = trace.node_of(divisor).op == Op::constant;
  const auto number = [&](std::uint64_t value) {
    value &= ir::highest(word);
    return is_constant ? trace.constant(word, value) : trace.argument(word, value);
  };
  const auto apply = [&](Op code, Ref a, Ref b) { return trace.like_first(code, {a, b}); };

  const Ref n = trace.cast(ir::is_signed(type) ? trace.like_first(Op::abs, {dividend}) : dividend, word);
  const Ref high = apply(Op::multiply_high, n, number(multiplier));
  const Ref half_of_rest = apply(Op::shift_right, apply(Op::subtract, n, high), number(std::min(height, 1U)));
  Ref result = apply(Op::shift_right, apply(Op::add, high, half_of_rest), number(std::max(height, 1U) - 1));
  if (op == Op::remainder) {
    // The magnitude stands in as 1 for a divisor of 0, which leaves the remainder of 0 that is wanted.
    result = apply(Op::subtract, n, apply(Op::multiply, result, number(magnitude)));
  } else {
    result = apply(Op::bit_and, result, number(extended == 0 ? 0 : UINT64_MAX));
  }
  if (ir::is_signed(type)) {
    Ref sign = trace.cast(apply(Op::shift_right, dividend, trace.constant(type, bits - 1)), word);
    if (op == Op::divide) sign = apply(Op::bit_xor, sign, number(is_negative ? UINT64_MAX : 0));
    result = apply(Op::subtract, apply(Op::bit_xor, result, sign), sign);
  }
  return trace.cast(result, type);
}

}  // namespace upsweep::detail
