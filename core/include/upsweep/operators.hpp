// The built-in operators of reduce and scan. Each can also be called, as in `up::max(v, 0)`.
#pragma once

#include <upsweep/detail/expression.hpp>

namespace upsweep {

/// The type of the built-in operators. On tuples and structs they work field by field.
template <detail::Op Code, detail::Rule R>
struct Operator {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    if constexpr (detail::Compound<A>) {
      return detail::field_by_field(a, b, *this);
    } else {
      return detail::operate<Code, R>(a, b);
    }
  }
};

inline constexpr Operator<detail::Op::add, detail::Rule::promoted> plus;
inline constexpr Operator<detail::Op::multiply, detail::Rule::promoted> times;

/// For floats, `min` and `max` return NaN if either side is NaN, and put -0 below +0.
inline constexpr Operator<detail::Op::min, detail::Rule::common> min;
inline constexpr Operator<detail::Op::max, detail::Rule::common> max;

inline constexpr Operator<detail::Op::bit_and, detail::Rule::common> bit_and;
inline constexpr Operator<detail::Op::bit_or, detail::Rule::common> bit_or;
inline constexpr Operator<detail::Op::bit_xor, detail::Rule::common> bit_xor;

/// These three work on `bool`, and convert their operands to it.
inline constexpr Operator<detail::Op::bit_and, detail::Rule::logical> logical_and;
inline constexpr Operator<detail::Op::bit_or, detail::Rule::logical> logical_or;
inline constexpr Operator<detail::Op::equal, detail::Rule::logical> equal;

/// The type of `exact_sum`.
struct ExactSum {};

/// For a reduce: the true sum of floats, rounded once, so that no order changes it. Integers add as with `plus`.
inline constexpr ExactSum exact_sum;

/// Returns its argument. It is the default function of `map`.
inline constexpr auto identity = [](auto item) { return item; };

}  // namespace upsweep
