// What the maths functions share: the layout of a float, polynomials, and numbers held in two floats.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <utility>

#include "maths/constants.hpp"
#include "maths/term.hpp"

namespace upsweep::maths {

template <class T>
inline constexpr bool kIsFloat = sizeof(T) == 4;
template <class T>
inline constexpr Bits<T> kFractionBits = std::numeric_limits<T>::digits - 1;
template <class T>
inline constexpr Bits<T> kFractionMask = (Bits<T>{1} << kFractionBits<T>)-1;
template <class T>
inline constexpr Bits<T> kBias = std::numeric_limits<T>::max_exponent - 1;
template <class T>
inline constexpr Bits<T> kSignBit = Bits<T>{1} << (8 * sizeof(T) - 1);
template <class T>
inline constexpr T kInfinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T kNan = std::numeric_limits<T>::quiet_NaN();

/// Adding this to a smaller number rounds it to an integer, which is then also the low bits of the sum.
template <class T>
inline constexpr T kRounder = T{1.5} / std::numeric_limits<T>::epsilon();

/// The power of two whose exponent field is the low bits of `biased`.
template <class U>
auto power_of_two(Term<U> biased) {
  return with_bits(biased << kFractionBits<ir::Floating<U>>);
}

template <class T, std::size_t N>
Term<T> polynomial(Term<T> x, const std::array<T, N>& coefficients) {
  Term<T> sum = coefficients.back();
  for (std::size_t i = N - 1; i-- > 0;) sum = fma(sum, x, coefficients[i]);
  return sum;
}

/// The two in order. If either is NaN, they stay as they are.
template <class T>
std::pair<Term<T>, Term<T>> lower_and_higher(Term<T> a, Term<T> b) {
  const Term<bool> is_swapped = b < a;
  return {select(is_swapped, b, a), select(is_swapped, a, b)};
}

/// The number `head + tail`, which has up to twice the digits of a T.
template <class T>
struct Pair {
  Term<T> head;
  Term<T> tail;
};

/// Dekker's exact sum. `large` is 0, or has at least the exponent of `small`.
template <class T>
Pair<T> ordered_sum(Term<T> large, Term<T> small) {
  const Term<T> sum = large + small;
  return {sum, small - (sum - large)};
}

/// Knuth's exact sum, for operands in either order.
template <class T>
Pair<T> exact_sum(Term<T> a, Term<T> b) {
  const Term<T> sum = a + b;
  const Term<T> from_b = sum - a;
  const Term<T> lost_of_a = a - (sum - from_b);
  return {sum, lost_of_a + (b - from_b)};
}

template <class T>
Pair<T> exact_product(Term<T> a, Term<T> b) {
  const Term<T> product = a * b;
  return {product, fma(a, b, -product)};
}

template <class T>
Pair<T> operator*(Pair<T> a, Pair<T> b) {
  const auto [head, tail] = exact_product(a.head, b.head);
  return {head, fma(a.head, b.tail, fma(a.tail, b.head, tail))};
}

/// The heads are ordered as for `ordered_sum`.
template <class T>
Pair<T> ordered_sum(Pair<T> large, Pair<T> small) {
  const auto [head, tail] = ordered_sum(large.head, small.head);
  return {head, tail + (large.tail + small.tail)};
}

}  // namespace upsweep::maths
