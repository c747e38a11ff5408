#include "trace/mixed_signs.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <upsweep/detail/mixed_signs.hpp>

#include "ir/evaluate.hpp"

namespace upsweep::detail {
namespace {

/// The host works out whatever it knows. So a host number of either sign gives the same tape, and costs a kernel
/// little.
struct Integer {
  Type type;
  std::optional<std::uint64_t> known = {};
  bool is_constant = false;
  Ref ref = {};  ///< Unless it is known.

  [[nodiscard]] Ref recorded() const {
    if (!known) return ref;
    return is_constant ? record_constant({type, *known}, type) : record_argument({type, *known}, type);
  }
};

Integer literal(std::int64_t value, Type type) {
  return {type, ir::convert(static_cast<std::uint64_t>(value), Type::i64, type), true};
}

Integer apply(Op op, Type result, std::initializer_list<Integer> operands) {
  if (std::ranges::all_of(operands, [](const Integer& operand) { return operand.known.has_value(); })) {
    std::array<std::uint64_t, 3> bits{};
    std::ranges::transform(operands, bits.begin(), [](const Integer& operand) { return operand.known.value_or(0); });
    return {result, ir::evaluate(op, operands.begin()->type, result, bits),
            std::ranges::all_of(operands, &Integer::is_constant)};
  }
  std::array<Ref, 3> refs;
  std::ranges::transform(operands, refs.begin(), &Integer::recorded);
  return {.type = result, .ref = record_operation(op, result, refs.data())};
}

Integer converted(const Integer& value, Type type) {
  return value.type == type ? value : apply(Op::to_integer, type, {value});
}

Integer by_sign(const Integer& value, const Integer& if_negative, const Integer& otherwise) {
  const Integer is_negative = apply(Op::less, Type::boolean, {value, literal(0, value.type)});
  return apply(Op::select, otherwise.type, {if_negative, otherwise, is_negative});
}

Integer operate(Op op, const Integer& a, const Integer& b) {
  const bool first_is_signed = is_signed(a.type);
  const Integer& with_sign = first_is_signed ? a : b;
  const Integer& without = first_is_signed ? b : a;
  const Type word = without.type;
  const Type result = mixed_result(op, word, first_is_signed);
  const auto with_stand_in = [&](Op code, Type type, const Integer& stand_in) {
    return apply(code, type, {first_is_signed ? stand_in : a, first_is_signed ? b : stand_in});
  };

  if (op == Op::min) {
    const Integer most = literal(static_cast<std::int64_t>(ir::highest(result)), word);
    return apply(op, result, {with_sign, converted(apply(op, word, {without, most}), result)});
  }
  if (op == Op::divide || op == Op::remainder) {
    const Integer magnitude = with_stand_in(op, word, converted(apply(Op::abs, with_sign.type, {with_sign}), word));
    if (!is_signed(result)) return magnitude;
    const Integer sign = by_sign(with_sign, literal(-1, result), literal(1, result));
    return apply(Op::multiply, result, {converted(magnitude, result), sign});
  }
  // No unsigned number lies below 0, so 0 stands in for a negative one. That fails for s < u and u <= s, which are
  // first turned into s + 1 <= u and u < s + 1.
  if (op == (first_is_signed ? Op::less : Op::less_equal)) {
    const Integer next = apply(Op::add, word, {converted(with_sign, word), literal(1, word)});
    return with_stand_in(first_is_signed ? Op::less_equal : Op::less, result,
                         by_sign(with_sign, literal(0, word), next));
  }
  const Integer at_least_zero = apply(Op::max, with_sign.type, {with_sign, literal(0, with_sign.type)});
  return with_stand_in(op, result, converted(at_least_zero, word));
}

}  // namespace

Ref record_mixed(Trace& trace, Op op, const Ref* operands) {
  const auto integer = [&](Ref ref) {
    return Integer{trace.type_of(ref), trace.known_value(ref), trace.node_of(ref).op == Op::constant, ref};
  };
  return operate(op, integer(operands[0]), integer(operands[1])).recorded();
}

std::uint64_t compute_mixed(Op op, Type common, const Number* operands) {
  const auto integer = [&](Number number) {
    return converted({number.type, number.bits}, integer_type(size_of(common), is_signed(number.type)));
  };
  return operate(op, integer(operands[0]), integer(operands[1])).known.value_or(0);
}

}  // namespace upsweep::detail
