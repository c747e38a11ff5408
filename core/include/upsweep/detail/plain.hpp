// Overloads for plain numbers that yield to any other function of their name. After `using namespace upsweep`, a
// template would match `tan(0.5F)` or `fmax(1, 2)` better than C's function does, and change what the program means.
// These take their arguments by a conversion of their own, which ranks below all of the language's.
#pragma once

#include <array>
#include <cstdint>
#include <upsweep/value.hpp>

namespace upsweep::detail {

template <class X>
concept PlainNumber = HostNumber<X> && !ShortFloat<X>;

/// A number that promotes to one of the types, or any number if none is listed.
template <class... Ts>
struct Plain {
  template <PlainNumber X>
    requires(sizeof...(Ts) == 0 || (SameEncoding<decltype(+X{}), Ts> || ...))
  Plain(X x) : number(to_number(+x)) {}

  Number number;
};

using PlainInteger = Plain<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;

}  // namespace upsweep::detail

// `compute(code, type, numbers)` is compute_operation or compute_maths.
#define UPSWEEP_DETAIL_PLAIN_PAIR(T, name, A, B, compute, code)                                              \
  inline T name(detail::A a, detail::B b) {                                                                  \
    return detail::from_bits<T>(compute(code, detail::type_of<T>(), std::array{a.number, b.number}.data())); \
  }

// All the overloads for one operand, and for two. That for `double` is a template so that it loses a tie.
#define UPSWEEP_DETAIL_PLAIN_1(name, compute, code)                                \
  inline float name(detail::Plain<float> x) {                                      \
    return detail::from_bits<float>(compute(code, detail::Type::f32, &x.number));  \
  }                                                                                \
  template <class = void>                                                          \
  double name(detail::Plain<> x) {                                                 \
    return detail::from_bits<double>(compute(code, detail::Type::f64, &x.number)); \
  }

#define UPSWEEP_DETAIL_PLAIN_2(name, compute, code)                                 \
  UPSWEEP_DETAIL_PLAIN_PAIR(float, name, Plain<float>, Plain<float>, compute, code) \
  UPSWEEP_DETAIL_PLAIN_PAIR(float, name, Plain<float>, PlainInteger, compute, code) \
  UPSWEEP_DETAIL_PLAIN_PAIR(float, name, PlainInteger, Plain<float>, compute, code) \
  template <class = void>                                                           \
  UPSWEEP_DETAIL_PLAIN_PAIR(double, name, Plain<>, Plain<>, compute, code)
