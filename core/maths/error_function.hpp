// erf, erfc and erfinv, with no branch. constants.hpp gives the form of each approximation.
#pragma once

#include "maths/exponential.hpp"
#include "maths/floats.hpp"
#include "maths/logarithm.hpp"

namespace upsweep::maths {

template <class T>
Term<T> erf(Term<T> x) {
  using C = Constants<T>;
  constexpr T kReachesOne = kIsFloat<T> ? 4 : 6;
  constexpr T kShift = kRounder<T> + kBias<T>;
  const Term<T> a = abs(x);
  const Term<T> near_zero = fma(polynomial(a * a, C::kErf), a, a);

  const Term<T> exponent = polynomial(select(a > kReachesOne, kReachesOne, a) - 1, C::kErfTail);
  const Term<T> shifted = exponent + kShift;
  const Term<T> power = exp2_near_zero(exponent - (shifted - kShift));
  const Term<T> minus_power = -power;
  const Term<T> far_out = fma(minus_power, power_of_two(bits_of(shifted)), 1);
  return copysign(select(a < 1, near_zero, far_out), x);
}

template <class T>
Term<T> erfc(Term<T> x) {
  constexpr T kReachesZero = static_cast<T>(kIsFloat<T> ? 10.1 : 27.3);
  const Term<T> magnitude = abs(x);
  const Term<T> a = select(magnitude > kReachesZero, kReachesZero, magnitude);
  const Term<T> u = a / (a + 2);
  const Term<T> correction = u * polynomial(u - T{0.5}, Constants<T>::kErfc);

  // The exponent's absolute error is the result's relative one, so it is kept as a pair.
  const Pair<T> minus_square = exact_product(-a, a);
  const Pair<T> exponent = exact_sum(minus_square.head, correction);
  const Exponential<T> parts(exponent.head);
  const auto [head, tail] = parts.expm1_of_r(exponent.tail + minus_square.tail);

  // (1 + head + tail) / (1 + 2 a), with one rounding that matters.
  const Pair<T> dividend = ordered_sum<T>(1, head);
  const Pair<T> divisor = exact_sum<T>(1, a + a);
  const Term<T> reciprocal = 1 / divisor.head;
  const Term<T> estimate = (dividend.head + tail) * reciprocal;
  const Term<T> minus_estimate = -estimate;
  const Term<T> of_heads = fma(minus_estimate, divisor.head, dividend.head) + tail;
  const Term<T> remainder = of_heads + fma(minus_estimate, divisor.tail, dividend.tail);
  const Term<T> result = parts.scale(fma(remainder, reciprocal, estimate));
  const Term<T> reflected = 2 - result;
  return select(x < 0, reflected, result);
}

/// -log(1 - a^2), with a few more bits, for an a below 1.
template <class T>
Pair<T> minus_log_of_complement(Term<T> a) {
  using C = Constants<T>;
  const Term<T> minus_a = -a;
  const Term<T> complement = fma(minus_a, a, 1);
  // What that rounding lost matters only above 1/2, where 2 - complement is near enough to the reciprocal.
  const Term<T> lost = fma(minus_a, a, 1 - complement);
  const Term<T> relative = lost * (2 - complement);
  const Term<T> extra = select(complement > T{0.5}, relative, 0);

  const auto [k, f] = factor_normal(complement);
  const Term<T> head = fma(k, -C::kLn2[0], -f);
  const Term<T> excess = fma(k, C::kLn2[0], head) + f;
  return {head, -log_beyond_first_term(f, fma(k, C::kLn2[1], extra + excess))};
}

template <class T>
Term<T> erfinv(Term<T> x) {
  using C = Constants<T>;
  constexpr T kQuarterPi = C::kHalfPi[0] / 2;
  constexpr T kTwoTermsSuffice = kIsFloat<T> ? T{0x1p-7} : T{0x1p-15};
  const Term<T> a = abs(x);
  const Term<T> second_term = fma(a * a, C::kHalfRootPi[0] * kQuarterPi / 3, C::kHalfRootPi[1]);
  const Term<T> near_zero = fma(a, C::kHalfRootPi[0], a * second_term);

  const auto [head, tail] = minus_log_of_complement(a);
  const Term<T> w = head + tail;
  const Term<T> u = w / (w + 8);
  const Term<T> growth = fma(polynomial(u - T{0.375}, C::kErfinv), u, C::kHalfPi[1] / 2);
  const Term<T> far_out = sqrt(fma(head, kQuarterPi, fma(w, growth, tail * kQuarterPi)));

  const Term<T> inside = select(a < kTwoTermsSuffice, near_zero, far_out);
  const Term<T> outside = select(a == 1, Term<T>(kInfinity<T>), kNan<T>);
  return copysign(select(a < 1, inside, outside), x);
}

}  // namespace upsweep::maths
