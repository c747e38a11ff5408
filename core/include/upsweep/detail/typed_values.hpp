// What stands for a complex number, and for an `enum class`, inside a lambda.
#pragma once

#include <complex>
#include <concepts>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/records.hpp>
#include <upsweep/value.hpp>

namespace upsweep {

template <class T>
class ComplexValue;
template <class E>
class EnumValue;

namespace detail {

/// That includes what `std::complex(re, im)` makes of two Values.
template <class X>
inline constexpr bool kIsComplexValue = false;
template <class T>
inline constexpr bool kIsComplexValue<ComplexValue<T>> = true;
template <class T>
inline constexpr bool kIsComplexValue<std::complex<Value<T>>> = std::is_floating_point_v<T>;

template <class X>
inline constexpr bool kIsEnumValue = false;
template <class E>
inline constexpr bool kIsEnumValue<EnumValue<E>> = true;

/// These are on the host, or traced.
template <class X>
concept AnyComplex = HostComplex<X> || kIsComplexValue<X>;
template <class X>
concept AnyEnum = ScopedEnum<X> || kIsEnumValue<X>;

/// It has fields, but arithmetic takes it as one value.
template <class X>
concept Indivisible = AnyComplex<X> || AnyEnum<X>;

/// The parts of a complex or real number.
template <class X>
constexpr auto real_part(const X& x) {
  if constexpr (AnyComplex<X>) {
    return x.real();
  } else if constexpr (Uniform<X> && !Baked<X>) {
    return real_part(x.trace());
  } else {
    return without_enum(x);
  }
}

template <class X>
constexpr auto imaginary_part(const X& x) {
  if constexpr (AnyComplex<X>) {
    return x.imag();
  } else if constexpr (Uniform<X> && !Baked<X>) {
    return imaginary_part(x.trace());
  } else if constexpr (HostNumber<X>) {
    return 0;
  } else {
    return constant<0>;
  }
}

/// The integer of an `enum class`.
template <AnyEnum X>
constexpr auto number_of(const X& x) {
  if constexpr (ScopedEnum<X>) {
    return static_cast<std::underlying_type_t<X>>(x);
  } else {
    return std::get<0>(x.upsweep_fields());
  }
}

}  // namespace detail

/// `ValueOf<std::complex<T>>`. complex.hpp has its arithmetic.
template <class T>
class ComplexValue {
 public:
  using Item = std::complex<T>;

  ComplexValue() = default;

  template <detail::Single Re, detail::Single Im>
  constexpr ComplexValue(const Re& re, const Im& im) : real_(re), imag_(im) {}

  /// Converts a real or complex number, or a Scalar.
  template <class X>
    requires detail::Single<X> || detail::AnyComplex<X>
  constexpr ComplexValue(const X& x) : real_(detail::real_part(x)), imag_(detail::imaginary_part(x)) {}

  template <class X>
  void operator=(const X& /*value*/) const&& {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_assignment_to_item<X>();
  }

  [[nodiscard]] constexpr Value<T> real() const { return real_; }
  [[nodiscard]] constexpr Value<T> imag() const { return imag_; }
  constexpr void real(const Value<T>& part) { real_ = part; }
  constexpr void imag(const Value<T>& part) { imag_ = part; }

 private:
  Value<T> real_;
  Value<T> imag_;
};

/// `ValueOf<E>` for an `enum class`. It compares with others of its type, and is no number.
template <class E>
class EnumValue {
  using Number = std::underlying_type_t<E>;

 public:
  using Item = E;

  EnumValue() = default;
  constexpr EnumValue(E enumerator) : number_(detail::number_of(enumerator)) {}
  template <std::same_as<Number> T>
  constexpr explicit EnumValue(const Value<T>& number) : number_(number) {}

  template <class X>
  void operator=(const X& /*value*/) const&& {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_assignment_to_item<X>();
  }

  [[nodiscard]] constexpr auto upsweep_fields() const { return std::tuple(number_); }

 private:
  Value<Number> number_;
};

namespace detail {

/// The complex number with these parts: a plain one, if they are.
template <class T, class Re, class Im>
constexpr auto complex_from(const Re& re, const Im& im) {
  if constexpr (std::is_same_v<Re, T> && std::is_same_v<Im, T>) {
    return std::complex<T>(re, im);
  } else {
    return ComplexValue<T>(re, im);
  }
}

/// The same for an `enum class`, from a number of its underlying type.
template <ScopedEnum E, class X>
constexpr auto enum_from(const X& number) {
  return static_cast<std::conditional_t<kIsValue<X>, EnumValue<E>, E>>(number);
}

}  // namespace detail
}  // namespace upsweep
