// The built-in operators of reduce and scan. Each can also be called, as in `up::max(v, 0)`.
#pragma once

#include <cstdint>
#include <type_traits>
#include <upsweep/detail/expression.hpp>
#include <upsweep/detail/plain.hpp>
#include <upsweep/maths.hpp>

namespace upsweep {

/// The type of the built-in operators. On tuples, arrays and structs they work field by field.
template <detail::Op Code, detail::Rule R>
struct Operator {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    if constexpr (detail::Divisible<A>) {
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

namespace detail {

/// Extends F from numbers to arrays, Scalars, tuples and structs.
template <class F>
struct FieldByField {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    if constexpr (Compound<A>) {
      return field_by_field(a, b, *this);
    } else {
      return elementwise(F{}, a, b);
    }
  }
};

struct LogAddExp {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    using Sum = decltype(MathsCall<Maths::logaddexp>{}(a, b));
    if constexpr (kIsValue<A> && kIsValue<B>) {
      if (std::is_constant_evaluated()) return Sum(sketch_logaddexp(Sketch::in(a.ref()), Sketch::in(b.ref())).ref());
    }
    return MathsCall<Maths::logaddexp>{}(a, b);
  }
};

template <Op OnFloats, Op OnIntegers>
struct SkippingNan {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    return Operation<(std::is_integral_v<Common<A, B>> ? OnIntegers : OnFloats), Rule::common>{}(a, b);
  }
};

using Fmin = FieldByField<SkippingNan<Op::fmin, Op::min>>;
using Fmax = FieldByField<SkippingNan<Op::fmax, Op::max>>;

}  // namespace detail

/// `log(exp(a) + exp(b))`, with no overflow on the way. Integers are converted to floats.
inline constexpr detail::FieldByField<detail::LogAddExp> logaddexp;

// `fmin` and `fmax` are as `min` and `max`, but give NaN only if both sides are NaN. They are functions, because an
// object would clash with C's after `using namespace upsweep`. With no operands, each returns its operator as an
// object.
#define UPSWEEP_ON_PLAIN_INTEGERS(T, name, code) \
  UPSWEEP_DETAIL_PLAIN_PAIR(T, name, Plain<T>, Plain<T>, detail::compute_operation, detail::Op::code)

#define UPSWEEP_SKIPPING_NAN(name, Object, on_integers)                                      \
  constexpr detail::Object name() { return {}; }                                             \
  template <class... Xs>                                                                     \
    requires(sizeof...(Xs) == 2 && ((detail::Operand<Xs> || detail::Compound<Xs>) && ...) && \
             !(detail::PlainNumber<Xs> && ...))                                              \
  constexpr auto name(const Xs&... xs) {                                                     \
    return detail::Object{}(xs...);                                                          \
  }                                                                                          \
  UPSWEEP_DETAIL_PLAIN_2(name, detail::compute_operation, detail::Op::name)                  \
  UPSWEEP_ON_PLAIN_INTEGERS(std::int32_t, name, on_integers)                                 \
  UPSWEEP_ON_PLAIN_INTEGERS(std::uint32_t, name, on_integers)                                \
  UPSWEEP_ON_PLAIN_INTEGERS(std::int64_t, name, on_integers)                                 \
  UPSWEEP_ON_PLAIN_INTEGERS(std::uint64_t, name, on_integers)

UPSWEEP_SKIPPING_NAN(fmin, Fmin, min)
UPSWEEP_SKIPPING_NAN(fmax, Fmax, max)

#undef UPSWEEP_SKIPPING_NAN
#undef UPSWEEP_ON_PLAIN_INTEGERS

/// The type of `exact_sum`.
struct ExactSum {};

/// For a reduce: the true sum of floats, rounded once, so that no order changes it. Integers add as with `plus`.
inline constexpr ExactSum exact_sum;

/// Returns its argument. It is the default function of `map`.
inline constexpr auto identity = [](auto item) { return item; };

}  // namespace upsweep

// A template cannot deduce a type from the name of overloaded functions. So this gives `call` overloads that take
// `fmin` and `fmax` as its operator. `arguments`, in brackets, passes on the parameters before that, which come last.
#define UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(result, call, arguments, ...)   \
  UPSWEEP_DETAIL_TAKE_BY_NAME(Fmin, result, call, arguments, __VA_ARGS__) \
  UPSWEEP_DETAIL_TAKE_BY_NAME(Fmax, result, call, arguments, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): they are types and lists
#define UPSWEEP_DETAIL_TAKE_BY_NAME(Object, result, call, arguments, ...)            \
  result call(__VA_ARGS__, ::upsweep::detail::Object (&op)(), const auto&... init) { \
    return (call)(UPSWEEP_DETAIL_UNBRACKET arguments, op(), init...);                \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define UPSWEEP_DETAIL_UNBRACKET(...) __VA_ARGS__
