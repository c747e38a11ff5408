// A signed integer beside an unsigned one. Where C++ would make both unsigned, the operations that depend on a sign
// work on the true values instead. Each operand is widened to the common width, and keeps its own sign.
#pragma once

#include <upsweep/detail/types.hpp>

namespace upsweep::detail {

constexpr bool depends_on_sign(Op op) {
  return op == Op::less || op == Op::less_equal || op == Op::min || op == Op::max || op == Op::divide ||
         op == Op::remainder;
}

/// `common` is the type in which C++ would work.
constexpr bool mixes_signs(Op op, Type common, bool has_signed_operand) {
  return depends_on_sign(op) && has_signed_operand && !is_signed(common);
}

/// The type that holds the answer. None does for every 64-bit unsigned dividend: from 2^63 on, divided by 1 or -1, it
/// wraps.
constexpr Type mixed_result(Op op, Type common, bool first_is_signed) {
  if (op == Op::less || op == Op::less_equal) return Type::boolean;
  if (op == Op::divide && !first_is_signed) return Type::i64;
  return integer_type(size_of(common), op == Op::min || (op != Op::max && first_is_signed));
}

}  // namespace upsweep::detail
