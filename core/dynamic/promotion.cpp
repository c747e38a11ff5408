#include "dynamic/promotion.hpp"

#include <algorithm>
#include <type_traits>

namespace upsweep::dynamic {
namespace {

/// The compiler supplies the rule.
Type common_type(Type a, Type b) {
  return ir::with_type(a, [&]<class A>(A) {
    return ir::with_type(b, []<class B>(B) { return detail::type_of<std::common_type_t<A, B>>(); });
  });
}

Type common_type(std::span<const Term> operands) {
  const auto has_traced = [&](Type type) {
    return std::ranges::any_of(operands, [&](const Term& term) { return !term.is_known && term.type == type; });
  };
  if (has_traced(Type::f32) && !has_traced(Type::f64)) return Type::f32;
  Type common = operands[0].type;
  for (const Term& term : operands) common = common_type(common, term.type);
  return common;
}

}  // namespace

Type working_type(Rule rule, std::span<const Term> operands) {
  const Type common = common_type(operands);
  switch (rule) {
    case Rule::common:
      return common;
    case Rule::promoted:
      return common_type(common, Type::i32);
    case Rule::first:
      return common_type(operands[0].type, Type::i32);
    case Rule::floating:
      return ir::is_float(common) ? common : Type::f64;
    case Rule::logical:
      break;
  }
  return Type::boolean;
}

}  // namespace upsweep::dynamic
