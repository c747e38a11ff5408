// The logarithms and pow, with no branch. They write x as 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). Then
// log(1 + f) is 2 atanh(s), for s = f / (2 + f), and that has a short series in s^2.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "maths/exponential.hpp"
#include "maths/floats.hpp"

namespace upsweep::maths {

template <class T>
struct Factored {
  Term<T> k;
  Term<T> f;
};

/// For a positive, normal x. `bias` is taken from its exponent field to give k.
template <class T>
Factored<T> factor_normal(Term<T> x, Term<T> bias = kBias<T>) {
  constexpr auto kLowest = std::bit_cast<Bits<T>>(std::numbers::sqrt2_v<T> / 2);
  // The offset makes the exponent step up at sqrt(2), where it did at 2.
  const auto bits = bits_of(x) + (std::bit_cast<Bits<T>>(T{1}) - kLowest);
  const Term<T> biased = convert<T>(convert<std::int32_t>(bits >> kFractionBits<T>));
  return {biased - bias, with_bits((bits & kFractionMask<T>)+kLowest) - 1};
}

/// For a positive, finite x.
template <class T>
Factored<T> factor(Term<T> x) {
  const Term<bool> is_subnormal = x < std::numeric_limits<T>::min();
  const Term<T> normal = select(is_subnormal, x * (1 / std::numeric_limits<T>::epsilon()), x);
  return factor_normal(normal, select(is_subnormal, Term<T>(kBias<T> + kFractionBits<T>), kBias<T>));
}

/// `usual` where x is positive and finite, and elsewhere the logarithm that C gives.
template <class T>
Term<T> with_special_logs(Term<T> x, Term<T> usual) {
  const Term<T> if_positive = select(x < kInfinity<T>, usual, x);
  const Term<T> otherwise = select(x == 0, Term<T>(-kInfinity<T>), kNan<T>);
  return select(x > 0, if_positive, otherwise);
}

/// log(1 + f) - f + extra, for a tiny `extra`.
template <class T>
Term<T> log_beyond_first_term(Term<T> f, Term<T> extra = {}) {
  using C = Constants<T>;
  const Term<T> s = f / (2 + f);
  const Term<T> square = s * s;
  const Term<T> series = fma(polynomial(square, C::kLog), square, C::kTwoThirds[0]);
  // 2 s is f - s f. In that form the leading term is exact, and the error of s reaches only the smaller ones.
  return fma(s, fma(square, series, -f), extra);
}

/// log(x) + extra, for a tiny `extra`.
template <class T>
Term<T> log(Term<T> x, Term<T> extra = {}) {
  using C = Constants<T>;
  const auto [k, f] = factor(x);
  const Term<T> tail = log_beyond_first_term(f, fma(k, C::kLn2[1], extra));
  return with_special_logs(x, fma(k, C::kLn2[0], f) + tail);
}

/// The logarithm of 1 + f, in the base in which that of e is `of_e`, plus a tiny `extra`.
template <class T>
Term<T> log_in_base(Term<T> f, const std::array<T, 2>& of_e, Term<T> extra = {}) {
  const Term<T> tail = log_beyond_first_term(f);
  return fma(f, of_e[0], fma(tail, of_e[0], fma(f, of_e[1], extra)));
}

template <class T>
Term<T> log2(Term<T> x) {
  const auto [k, f] = factor(x);
  return with_special_logs(x, k + log_in_base(f, Constants<T>::kLog2OfE));
}

template <class T>
Term<T> log10(Term<T> x) {
  using C = Constants<T>;
  const auto [k, f] = factor(x);
  return with_special_logs(x, fma(k, C::kLog10Of2[0], log_in_base(f, C::kLog10OfE, k * C::kLog10Of2[1])));
}

template <class T>
Term<T> log1p(Term<T> x) {
  const Term<T> sum = 1 + x;
  const Term<T> lost = x - (sum - 1);
  const Term<T> result = log(sum, lost / sum);
  return select(x == 0, x, result);
}

/// log(x) with about 11 more bits, as pow multiplies its relative error by as much as 745.
template <class T>
Pair<T> long_log(Term<T> x) {
  using C = Constants<T>;
  const auto [k, f] = factor(x);
  const Pair<T> divisor = ordered_sum<T>(2, f);
  const Term<T> reciprocal = 1 / divisor.head;
  const Term<T> estimate = f * reciprocal;
  const Term<T> minus_estimate = -estimate;
  const Term<T> remainder = fma(minus_estimate, divisor.tail, fma(minus_estimate, divisor.head, f));
  const Pair<T> s = ordered_sum(estimate, remainder * reciprocal);

  const Pair<T> square = s * s;
  const Term<T> higher_terms = polynomial(square.head, C::kLog);
  Pair<T> series = ordered_sum<T>(C::kTwoThirds[0], square.head * higher_terms);
  series.tail = series.tail + fma(square.tail, higher_terms, C::kTwoThirds[1]);
  const Pair<T> of_fraction = ordered_sum(Pair<T>{2 * s.head, 2 * s.tail}, s * square * series);

  Pair<T> of_power = exact_product<T>(k, C::kLn2[0]);
  of_power.tail = fma(k, C::kLn2[1], of_power.tail);
  const auto [head, tail] = ordered_sum(of_power, of_fraction);
  return {with_special_logs(x, head), tail};
}

template <class T>
Term<T> pow(Term<T> x, Term<T> y) {
  const Term<T> base = abs(x);
  const Pair<T> logarithm = long_log(base);
  const Pair<T> exponent = exact_product(y, logarithm.head);
  const Term<T> extra = fma(y, logarithm.tail, exponent.tail);

  // Out of range the head alone gives 0 or infinity, and the tail may be large or NaN.
  const Exponential<T> parts(exponent.head);
  const auto [head, tail] = parts.expm1_of_r(select(abs(exponent.head) < -kLowestExponent<T>, extra, 0));
  // With one rounding that matters, a power that a T can hold comes out exactly.
  const Pair<T> sum = ordered_sum<T>(1, head);
  const Term<T> power = parts.scale(sum.head + (sum.tail + tail));
  const Term<T> magnitude = select(base == 1, 1, select(y == 0, 1, power));

  const Term<T> half_y = y * T{0.5};
  const Term<bool> is_even = trunc(half_y) == half_y;
  const Term<T> if_integer = select(is_even, magnitude, copysign(magnitude, x));
  const Term<bool> is_negative = x < 0;
  const Term<T> otherwise = select(is_negative & (base < kInfinity<T>), kNan<T>, magnitude);
  return select(trunc(y) == y, if_integer, otherwise);
}

}  // namespace upsweep::maths
