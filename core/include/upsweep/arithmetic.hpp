// Operators and maths. Inside a lambda they record; on arrays and Scalars they make lazy expressions; and the named
// functions also take plain numbers, with the same results as on a device.
#pragma once

#include <type_traits>
#include <upsweep/detail/expression.hpp>

namespace upsweep {

#define UPSWEEP_BINARY(symbol, code, rule, first, second)                        \
  template <class A, class B>                                                    \
    requires detail::Traced<A, B>                                                \
  constexpr auto operator symbol(const A& a, const B& b) {                       \
    return detail::operate<detail::Op::code, detail::Rule::rule>(first, second); \
  }

#define UPSWEEP_ASSIGNING(symbol, code, rule)                          \
  UPSWEEP_BINARY(symbol, code, rule, a, b)                             \
  template <class T, detail::Single B>                                 \
  constexpr Value<T>& operator symbol## = (Value<T> & a, const B& b) { \
    return a = a symbol b;                                             \
  }                                                                    \
  template <class T, detail::Single B>                                 \
  void operator symbol## = (const Value<T>&&, const B&) {              \
    detail::refuse_assignment_to_item<B>();                            \
  }

UPSWEEP_ASSIGNING(+, add, promoted)
UPSWEEP_ASSIGNING(-, subtract, promoted)
UPSWEEP_ASSIGNING(*, multiply, promoted)
UPSWEEP_ASSIGNING(/, divide, promoted)
UPSWEEP_ASSIGNING(%, remainder, promoted)
UPSWEEP_ASSIGNING(&, bit_and, promoted)
UPSWEEP_ASSIGNING(|, bit_or, promoted)
UPSWEEP_ASSIGNING(^, bit_xor, promoted)
UPSWEEP_ASSIGNING(<<, shift_left, first)
UPSWEEP_ASSIGNING(>>, shift_right, first)
UPSWEEP_BINARY(==, equal, common, a, b)
UPSWEEP_BINARY(!=, not_equal, common, a, b)
UPSWEEP_BINARY(<, less, common, a, b)
UPSWEEP_BINARY(<=, less_equal, common, a, b)
UPSWEEP_BINARY(>, less, common, b, a)
UPSWEEP_BINARY(>=, less_equal, common, b, a)
// Both sides are always evaluated, but a bad read on the right counts only where C++ would have made it.
UPSWEEP_BINARY(&&, bit_and, logical, a, b)
UPSWEEP_BINARY(||, bit_or, logical, a, b)

#undef UPSWEEP_ASSIGNING
#undef UPSWEEP_BINARY

template <detail::Traced X>
auto operator-(const X& x) {
  return detail::operate<detail::Op::negate, detail::Rule::promoted>(x);
}

template <detail::Traced X>
auto operator~(const X& x) {
  return detail::operate<detail::Op::bit_not, detail::Rule::promoted>(x);
}

template <detail::Traced X>
auto operator!(const X& x) {
  return detail::operate<detail::Op::is_zero, detail::Rule::common>(x);
}

/// Converts to T. Integers wrap; a float saturates, and NaN gives 0.
template <Element T, detail::Operand X>
constexpr auto cast(const X& x) {
  return detail::elementwise(detail::Cast<T>{}, x);
}

template <detail::Traced X>
auto operator+(const X& x) {
  return cast<decltype(+detail::Item<X>{})>(x);
}

template <class T>
Value<T>& operator++(Value<T>& x) {
  return x += 1;
}

template <class T>
Value<T>& operator--(Value<T>& x) {
  return x -= 1;
}

template <class T>
Value<T> operator++(Value<T>& x, int) {
  return std::exchange(x, x + 1);
}

template <class T>
Value<T> operator--(Value<T>& x, int) {
  return std::exchange(x, x - 1);
}

#define UPSWEEP_REFUSE_STEP(...)            \
  template <class T>                        \
  void operator __VA_ARGS__ {               \
    detail::refuse_assignment_to_item<T>(); \
  }

UPSWEEP_REFUSE_STEP(++(const Value<T>&&))
UPSWEEP_REFUSE_STEP(--(const Value<T>&&))
UPSWEEP_REFUSE_STEP(++(const Value<T>&&, int))
UPSWEEP_REFUSE_STEP(--(const Value<T>&&, int))

#undef UPSWEEP_REFUSE_STEP

/// `condition ? a : b`, for values, or tuples or structs of them. Both sides are evaluated, but a bad read counts only
/// on the side that is chosen.
template <detail::Operand C, class A, class B>
auto select(const C& condition, const A& a, const B& b) {
  if constexpr (detail::Compound<A> && Element<C>) {
    return detail::Select{}(condition, a, b);
  } else {
    return detail::elementwise(detail::Select{}, condition, a, b);
  }
}

/// The absolute value. The lowest signed integer wraps to itself.
template <detail::Operand X>
auto abs(const X& x) {
  if constexpr (std::is_unsigned_v<detail::Item<X>>) {
    return +x;
  } else {
    return detail::operate<detail::Op::abs, detail::Rule::promoted>(x);
  }
}

namespace detail {

struct Clamp {
  template <class X, class Low, class High>
  auto operator()(const X& x, const Low& low, const High& high) const {
    if constexpr (std::is_integral_v<Common<X, Low, High>>) {
      return Operation<Op::min, Rule::common>{}(Operation<Op::max, Rule::common>{}(x, low), high);
    } else {
      const Operation<Op::less, Rule::common> less;
      const auto raised = Select{}(less(x, low), low, x);
      return Select{}(less(high, raised), high, raised);
    }
  }
};

}  // namespace detail

/// `clamp(x, low, high)` is as in <algorithm>, but the types may differ, and crossed bounds give `high`. It takes a
/// pack so that it yields to any other template of its name.
template <detail::Operand... Xs>
  requires(sizeof...(Xs) == 3)
auto clamp(const Xs&... xs) {
  return detail::elementwise(detail::Clamp{}, xs...);
}

// These mean what they do in <cmath>, and are exact or correctly rounded. Integers are converted to `double`.
#define UPSWEEP_EXACT(name, count)                                           \
  template <detail::Operand... Xs>                                           \
    requires(sizeof...(Xs) == (count))                                       \
  auto name(const Xs&... xs) {                                               \
    return detail::operate<detail::Op::name, detail::Rule::floating>(xs...); \
  }
#include <upsweep/detail/maths.def>

}  // namespace upsweep
