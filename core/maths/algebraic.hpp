// cbrt, hypot and fmod.
#pragma once

#include <bit>
#include <limits>

#include "maths/floats.hpp"

namespace upsweep::maths {

/// It finds the reciprocal of the root first, as that needs no division.
template <class T>
Term<T> cbrt(Term<T> x) {
  const Term<T> magnitude = abs(x);
  const Term<bool> is_small = magnitude < 1;
  const Term<T> a = select(is_small, magnitude * T{0x1p96}, magnitude);

  // A float's bits are nearly its logarithm. The offset centres the error, which is then under 4%.
  constexpr Bits<T> kThird = std::numeric_limits<Bits<T>>::max() / 3;
  constexpr Bits<T> kOffset = std::bit_cast<Bits<T>>(T{1}) / 3 * 4 - kFractionMask<T> / 15;
  Term<T> reciprocal = with_bits(kOffset - multiply_high(bits_of(a), kThird));
  for (int round = kIsFloat<T> ? 1 : 2; round > 0; --round) {
    // The binomial series of (1 - e)^(-1/3).
    const Term<T> square = reciprocal * reciprocal;
    const Term<T> e = fma(-a * reciprocal, square, 1);
    const Term<T> series = fma(fma(e, T{14} / 81, T{2} / 9), e, T{1} / 3);
    reciprocal = fma(reciprocal * e, series, reciprocal);
  }

  // A step of Newton's method leaves so little error that the root of a cube is exact.
  const Term<T> square = reciprocal * reciprocal;
  const Term<T> estimate = a * square;
  const Term<T> minus_estimate = -estimate;
  const Term<T> residual = fma(estimate * estimate, minus_estimate, a);
  const Term<T> root = fma(residual, square * (T{1} / 3), estimate);
  const Term<T> result = copysign(select(is_small, root * T{0x1p-32}, root), x);
  return select(x + x == x, x, result);  // zeros and infinities
}

template <class T>
Term<T> hypot(Term<T> x, Term<T> y) {
  // Beyond the limit, or below its reciprocal, the operands are scaled so that their squares stay in range.
  constexpr T kLimit = static_cast<T>(kIsFloat<T> ? 0x1p50 : 0x1p400);
  constexpr T kScale = static_cast<T>(kIsFloat<T> ? 0x1p90 : 0x1p600);
  const Term<T> a = abs(x);
  const auto [lower, higher] = lower_and_higher(a, abs(y));
  const Term<bool> is_large = higher > kLimit;
  const Term<T> scale = select(is_large, 1 / kScale, select(higher < 1 / kLimit, Term<T>(kScale), 1));
  const Term<T> reciprocal = with_bits(2 * std::bit_cast<Bits<T>>(T{1}) - bits_of(scale));

  const Term<T> longer = higher * scale;
  const Term<T> shorter = lower * scale;
  const Term<T> length = sqrt(fma(longer, longer, shorter * shorter)) * reciprocal;
  // An infinity prevails over a NaN.
  const Term<T> unless_lower = select(higher == kInfinity<T>, higher, length);
  return select(lower == kInfinity<T>, lower, unless_lower);
}

/// The exact remainder of positive numbers whose quotient is at most 1 / epsilon. Rounding can make the quotient's
/// integer part one too high, but never too low.
template <class T>
Term<T> short_remainder(Term<T> a, Term<T> b) {
  const Term<T> rest = fma(-trunc(a / b), b, a);
  const Term<T> raised = rest + b;
  return select(rest < 0, raised, rest);
}

/// A longer quotient takes a loop, of which each round removes nearly a significand's worth of its bits.
template <class T>
Term<T> fmod(Term<T> x, Term<T> y) {
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  const Term<T> a = abs(x);
  const Term<T> b = abs(y);
  const Term<T> limit = b * (1 / kEpsilon);
  const auto is_long = [&](Term<T> rest) { return rest > limit; };
  const auto shorten = [&](Term<T> rest) {
    // b times a power of two. The limit has the significand of b, even where that is subnormal.
    const auto exponent = bits_of(rest) & ~kFractionMask<T>;
    return short_remainder(rest, with_bits(exponent | (bits_of(limit) & kFractionMask<T>)) * (2 * kEpsilon));
  };
  const Term<bool> is_finite = a < kInfinity<T>;
  const Term<T> rest = short_remainder(loop(select(is_finite & (b > 0), a, kNan<T>), is_long, shorten), b);
  return copysign(select(a < b, a, rest), x);
}

}  // namespace upsweep::maths
