#include "dynamic/functions.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace upsweep::dynamic {
namespace {

using detail::Maths;
using Operands = std::span<const Term>;

template <Op Code, Rule R>
constexpr Function row(std::string_view name, int precedence = 0) {
  constexpr detail::Signature kSignature = detail::signature_of(Code);
  return {name, kSignature.operands, kSignature.domain == detail::Domain::integer && R != Rule::logical,
          [](Formula& formula, Operands operands) { return formula.apply(Code, R, operands); }, precedence};
}

template <Maths Code>
constexpr Function maths(std::string_view name, std::size_t count) {
  return {name, count, false, [](Formula& formula, Operands operands) { return formula.apply(Code, operands); }};
}

template <Op Code>
Term compare_swapped(Formula& formula, Operands operands) {
  return formula.apply(Code, Rule::common, std::array{operands[1], operands[0]});
}

Term promote(Formula& formula, Operands operands) {
  return formula.cast(operands[0], working_type(Rule::promoted, operands));
}

Term absolute(Formula& formula, Operands operands) {
  return ir::is_signed(operands[0].type) ? formula.apply(Op::abs, Rule::promoted, operands)
                                         : promote(formula, operands);
}

/// Counts among the bits of the operand's own type.
template <Op Code>
Term count_bits(Formula& formula, Operands operands) {
  const std::size_t bytes = ir::size_of(operands[0].type);
  const Term narrow = bytes > 2 ? operands[0] : formula.cast(operands[0], bytes == 1 ? Type::u8 : Type::u16);
  const Term word = formula.cast(narrow, bytes == 8 ? Type::u64 : Type::u32);
  const Term count = formula.cast(formula.apply(Code, Rule::common, std::array{word}), Type::i32);
  if (Code == Op::popcount || bytes > 2) return count;
  return formula.apply(Op::subtract, Rule::common, std::array{count, Term::of({Type::i32, 32 - 8 * bytes})});
}

Term count_trailing_zeros(Formula& formula, Operands operands) {
  const Term negated = formula.apply(Op::negate, Rule::promoted, operands);
  const Term upwards = formula.apply(Op::bit_or, Rule::promoted, std::array{operands[0], negated});
  const Term below = formula.apply(Op::bit_not, Rule::promoted, std::array{upwards});
  return count_bits<Op::popcount>(formula, std::array{formula.cast(below, operands[0].type)});
}

template <Op OnFloats, Op OnIntegers>
Term skip_nan(Formula& formula, Operands operands) {
  const bool has_floats = ir::is_float(working_type(Rule::common, operands));
  return formula.apply(has_floats ? OnFloats : OnIntegers, Rule::common, operands);
}

constexpr Function kFmin{"fmin", 2, false, skip_nan<Op::fmin, Op::min>};
constexpr Function kFmax{"fmax", 2, false, skip_nan<Op::fmax, Op::max>};

Term clamp_between(Formula& formula, Operands operands) {
  const auto [x, low, high] = std::array{operands[0], operands[1], operands[2]};
  const auto apply = [&](Op op, Term a, Term b) { return formula.apply(op, Rule::common, std::array{a, b}); };
  if (!ir::is_float(working_type(Rule::common, operands))) return apply(Op::min, apply(Op::max, x, low), high);
  const Term raised = formula.select(apply(Op::less, x, low), low, x);
  return formula.select(apply(Op::less, high, raised), high, raised);
}

constexpr std::array kPrefixes = {
    Function{"+", 1, false, promote},
    row<Op::negate, Rule::promoted>("-"),
    row<Op::bit_not, Rule::promoted>("~"),
    row<Op::is_zero, Rule::common>("!"),
};

constexpr std::array kInfixes = {
    row<Op::multiply, Rule::promoted>("*", 10),
    row<Op::divide, Rule::promoted>("/", 10),
    row<Op::remainder, Rule::promoted>("%", 10),
    row<Op::add, Rule::promoted>("+", 9),
    row<Op::subtract, Rule::promoted>("-", 9),
    row<Op::shift_left, Rule::first>("<<", 8),
    row<Op::shift_right, Rule::first>(">>", 8),
    row<Op::less, Rule::common>("<", 7),
    row<Op::less_equal, Rule::common>("<=", 7),
    Function{">", 2, false, compare_swapped<Op::less>, 7},
    Function{">=", 2, false, compare_swapped<Op::less_equal>, 7},
    row<Op::equal, Rule::common>("==", 6),
    row<Op::not_equal, Rule::common>("!=", 6),
    row<Op::bit_and, Rule::promoted>("&", 5),
    row<Op::bit_xor, Rule::promoted>("^", 4),
    row<Op::bit_or, Rule::promoted>("|", 3),
    row<Op::bit_and, Rule::logical>("&&", 2),
    row<Op::bit_or, Rule::logical>("||", 1),
};

constexpr std::array kFunctions = {
    row<Op::min, Rule::common>("min"),
    row<Op::max, Rule::common>("max"),
    kFmin,
    kFmax,
    Function{"clamp", 3, false, clamp_between},
    Function{"abs", 1, false, absolute},
    row<Op::abs, Rule::floating>("fabs"),
    Function{"popcount", 1, true, count_bits<Op::popcount>},
    Function{"countl_zero", 1, true, count_bits<Op::leading_zeros>},
    Function{"countr_zero", 1, true, count_trailing_zeros},
#define UPSWEEP_EXACT(name, count) row<Op::name, Rule::floating>(#name),
#define UPSWEEP_COMPOSED(name, count) maths<Maths::name>(#name, count),
#include <upsweep/detail/maths.def>
};

/// Those of operators.hpp, each with its symbol.
constexpr std::array<std::pair<Function, std::string_view>, 14> kBuiltInOperators{{
    {row<Op::add, Rule::promoted>("plus"), "+"},
    {row<Op::add, Rule::promoted>(kExactSum), kExactSum},
    {row<Op::multiply, Rule::promoted>("times"), "*"},
    {row<Op::min, Rule::common>("min"), "min"},
    {row<Op::max, Rule::common>("max"), "max"},
    {kFmin, "fmin"},
    {kFmax, "fmax"},
    {maths<Maths::logaddexp>("logaddexp", 2), "logaddexp"},
    {row<Op::bit_and, Rule::common>("bit_and"), "&"},
    {row<Op::bit_or, Rule::common>("bit_or"), "|"},
    {row<Op::bit_xor, Rule::common>("bit_xor"), "^"},
    {row<Op::bit_and, Rule::logical>("logical_and"), "&&"},
    {row<Op::bit_or, Rule::logical>("logical_or"), "||"},
    {row<Op::equal, Rule::logical>("equal"), "=="},
}};

const Function* find_in(std::span<const Function> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Function::name);
  return found == table.end() ? nullptr : &*found;
}

}  // namespace

const Function* find_prefix(std::string_view symbol) { return find_in(kPrefixes, symbol); }

const Function* find_infix(std::string_view symbol) { return find_in(kInfixes, symbol); }

const Function* find_function(std::string_view name) { return find_in(kFunctions, name); }

const Function* find_built_in_operator(std::string_view text) {
  for (const auto& [function, symbol] : kBuiltInOperators) {
    if (function.name == text || symbol == text) return &function;
  }
  return nullptr;
}

}  // namespace upsweep::dynamic
