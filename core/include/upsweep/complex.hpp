// Complex numbers. The operators of arithmetic.hpp, and `abs`, come here when an operand is one. As there, they record
// inside a lambda, make lazy expressions of arrays and Scalars, and give the same bits on the host.
#pragma once

#include <complex>
#include <limits>
#include <type_traits>
#include <upsweep/arithmetic.hpp>
#include <upsweep/maths.hpp>
#include <upsweep/operators.hpp>

namespace upsweep {
namespace detail {

/// The type of the parts of a result.
template <class... Xs>
using PartFor = decltype(working_type<Rule::floating, decltype(real_part(std::declval<Xs>()))...>());

/// An operand whose items are complex.
template <class X>
concept ComplexOperand = Operand<X> && HostComplex<Item<X>>;

/// Arithmetic in T on parts. They may be plain numbers, so it has no C++ operator, which a compiler might contract.
template <class T>
struct Parts {
  static constexpr auto re(const auto& z) { return Cast<T>{}(real_part(z)); }
  static constexpr auto im(const auto& z) { return Cast<T>{}(imaginary_part(z)); }

  static constexpr auto minus(const auto& a, const auto& b) { return operate<Op::subtract, Rule::promoted>(a, b); }
  static constexpr auto over(const auto& a, const auto& b) { return operate<Op::divide, Rule::promoted>(a, b); }
  static auto negated(const auto& a) { return operate<Op::negate, Rule::promoted>(a); }
  static auto is_less(const auto& a, const auto& b) { return operate<Op::less, Rule::common>(a, b); }
  static auto is_zero(const auto& a) { return operate<Op::is_zero, Rule::common>(a); }

  /// A number that goes into the kernel's code, if `other` is traced.
  template <class X>
  static auto beside(const X& /*other*/, T number) {
    if constexpr (kIsValue<X>) {
      return Value<T>(record_constant(to_number(number), type_of<T>()));
    } else {
      return number;
    }
  }

  /// The power of two that takes a number well away from both ends of T's range.
  static auto scale_for(const auto& z) {
    using Limits = std::numeric_limits<T>;
    constexpr T kEpsilon = Limits::epsilon();
    const auto size = upsweep::max(upsweep::abs(re(z)), upsweep::abs(im(z)));
    const auto if_not_large = upsweep::select(is_less(size, beside(size, 2 * Limits::min() / kEpsilon)),
                                              beside(size, 2 / (kEpsilon * kEpsilon)), beside(size, 1));
    return upsweep::select(is_less(beside(size, Limits::max() / 2), size), beside(size, 0.5), if_not_large);
  }

  /// Smith's method, on scaled operands.
  static auto quotient(const auto& x, const auto& y) {
    const auto x_scale = scale_for(x);
    const auto y_scale = scale_for(y);
    const auto a = times(re(x), x_scale);
    const auto b = times(im(x), x_scale);
    const auto c = times(re(y), y_scale);
    const auto d = times(im(y), y_scale);

    // Multiplying both by -i puts the divisor's greater part first.
    const auto turns = is_less(upsweep::abs(c), upsweep::abs(d));
    const auto first = upsweep::select(turns, b, a);
    const auto second = upsweep::select(turns, negated(a), b);
    const auto greater = upsweep::select(turns, d, c);
    const auto lesser = upsweep::select(turns, negated(c), d);

    const auto ratio = upsweep::select(is_zero(greater), lesser, over(lesser, greater));
    const auto divisor = plus(greater, times(lesser, ratio));
    const auto scale = over(y_scale, x_scale);
    const auto real = times(over(plus(first, times(second, ratio)), divisor), scale);
    return complex_from<T>(real, times(over(minus(second, times(first, ratio)), divisor), scale));
  }

  /// Where e^x alone would overflow, it is applied as two factors.
  static auto exponential(const auto& z) {
    const auto x = re(z);
    const auto y = im(z);
    const auto is_large = is_less(beside(x, std::is_same_v<T, float> ? 88 : 709), x);
    const auto first = upsweep::exp(upsweep::select(is_large, times(x, beside(x, 0.5)), x));
    const auto second = upsweep::select(is_large, first, beside(x, 1));
    const auto real = times(times(first, upsweep::cos(y)), second);
    return complex_from<T>(real, upsweep::select(is_zero(y), y, times(times(first, upsweep::sin(y)), second)));
  }
};

template <Op Code, Rule R>
struct ComplexOperation {
  static_assert(Code != Op::min && Code != Op::max && Code != Op::less && Code != Op::less_equal,
                "complex numbers have no <, min or max: compare up::abs or up::real of them");
  static_assert(R != Rule::logical &&
                    (Code == Op::add || Code == Op::subtract || Code == Op::multiply || Code == Op::divide ||
                     Code == Op::equal || Code == Op::not_equal || Code == Op::negate || Code == Op::abs),
                "complex numbers have only + - * / == !=, real, imag, conj, abs and exp");

  template <class X>
  auto operator()(const X& z) const {
    using P = Parts<PartFor<X>>;
    if constexpr (Code == Op::abs) {
      return upsweep::hypot(z.real(), z.imag());
    } else {
      return complex_from<PartFor<X>>(P::negated(z.real()), P::negated(z.imag()));
    }
  }

  /// As in C++, a real operand has no imaginary part to add or multiply, which keeps zeros' signs and infinities.
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    using T = PartFor<A, B>;
    using P = Parts<T>;
    constexpr Operation<Code, R> kOnParts;
    constexpr bool kIsSum = Code == Op::add || Code == Op::subtract;
    if constexpr (Code == Op::divide && AnyComplex<B>) {
      return P::quotient(a, b);
    } else if constexpr (Code == Op::multiply && AnyComplex<A> && AnyComplex<B>) {
      // The sketch of an operator must see a product, so that integers in the same tuple widen as for one.
      if (std::is_constant_evaluated()) return complex_from<T>(times(P::re(a), P::re(b)), times(P::im(a), P::im(b)));
      const auto real = P::minus(times(P::re(a), P::re(b)), times(P::im(a), P::im(b)));
      return complex_from<T>(real, plus(times(P::re(a), P::im(b)), times(P::im(a), P::re(b))));
    } else if constexpr (const auto real = kOnParts(P::re(a), P::re(b)); Code == Op::equal) {
      return logical_and(real, kOnParts(P::im(a), P::im(b)));
    } else if constexpr (Code == Op::not_equal) {
      return logical_or(real, kOnParts(P::im(a), P::im(b)));
    } else if constexpr (AnyComplex<A> && AnyComplex<B>) {
      return complex_from<T>(real, kOnParts(P::im(a), P::im(b)));
    } else if constexpr (AnyComplex<A> && kIsSum) {
      return complex_from<T>(real, P::im(a));
    } else if constexpr (AnyComplex<A>) {
      return complex_from<T>(real, kOnParts(P::im(a), P::re(b)));
    } else if constexpr (kIsSum) {
      return complex_from<T>(real, Code == Op::add ? P::im(b) : P::negated(P::im(b)));
    } else {
      return complex_from<T>(real, kOnParts(P::re(a), P::im(b)));
    }
  }
};

struct RealPart {
  constexpr auto operator()(const auto& z) const { return real_part(z); }
};

struct ImaginaryPart {
  template <class X>
  constexpr auto operator()(const X& z) const {
    if constexpr (kIsValue<X>) {
      return X(constant<0>);
    } else {
      return Cast<Item<decltype(real_part(z))>>{}(imaginary_part(z));
    }
  }
};

struct Conjugate {
  template <class X>
  auto operator()(const X& z) const {
    if constexpr (AnyComplex<X>) {
      return complex_from<PartFor<X>>(z.real(), Parts<PartFor<X>>::negated(z.imag()));
    } else {
      return z;
    }
  }
};

struct ComplexExponential {
  template <class X>
  auto operator()(const X& z) const {
    return Parts<PartFor<X>>::exponential(z);
  }
};

struct FromParts {
  template <class Re, class Im>
  constexpr auto operator()(const Re& re, const Im& im) const {
    static_assert(!Compound<Re> && !Compound<Im>, "make_complex takes two real numbers");
    using T = PartFor<Re, Im>;
    const auto real = Cast<T>{}(re);
    return complex_from<T>(real, Cast<T>{}(im));
  }
};

template <class T>
struct CastToComplex {
  template <class X>
  constexpr auto operator()(const X& z) const {
    const auto real = Parts<T>::re(z);
    return complex_from<T>(real, Parts<T>::im(z));
  }
};

}  // namespace detail

/// The complex number with these parts. They meet in one floating type, as the operands of `pow` do.
template <detail::Operand Re, detail::Operand Im>
constexpr auto make_complex(const Re& re, const Im& im) {
  return detail::elementwise(detail::FromParts{}, re, im);
}

/// Converts a real or complex number.
template <detail::HostComplex T, detail::Operand X>
constexpr auto cast(const X& x) {
  return detail::elementwise(detail::CastToComplex<typename T::value_type>{}, x);
}

/// These three also take a real number, and then keep its type.
template <detail::Operand X>
constexpr auto real(const X& z) {
  return detail::elementwise(detail::RealPart{}, z);
}

template <detail::Operand X>
constexpr auto imag(const X& z) {
  return detail::elementwise(detail::ImaginaryPart{}, z);
}

template <detail::Operand X>
auto conj(const X& z) {
  return detail::elementwise(detail::Conjugate{}, z);
}

template <detail::ComplexOperand X>
auto exp(const X& z) {
  return detail::elementwise(detail::ComplexExponential{}, z);
}

#define UPSWEEP_ASSIGNING(symbol)                                                    \
  template <class T, detail::Operand B>                                              \
  constexpr ComplexValue<T>& operator symbol## = (ComplexValue<T> & a, const B& b) { \
    return a = a symbol b;                                                           \
  }                                                                                  \
  template <class T, detail::Operand B>                                              \
  void operator symbol## = (const ComplexValue<T>&&, const B&) {                     \
    detail::refuse_assignment_to_item<B>();                                          \
  }

UPSWEEP_ASSIGNING(+)
UPSWEEP_ASSIGNING(-)
UPSWEEP_ASSIGNING(*)
UPSWEEP_ASSIGNING(/)

#undef UPSWEEP_ASSIGNING

/// These go before the standard's division of a std::complex of Values, which would overflow.
template <class T>
auto operator/(const std::complex<Value<T>>& a, const std::complex<Value<T>>& b) {
  return detail::Parts<T>::quotient(a, b);
}

template <class T>
auto operator/(const Value<T>& a, const std::complex<Value<T>>& b) {
  return detail::Parts<T>::quotient(a, b);
}

}  // namespace upsweep
