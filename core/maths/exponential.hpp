// exp, expm1 and tanh, with no branch. They write x as k ln(2) + r, for an integer k and |r| <= ln(2) / 2.
#pragma once

#include <limits>
#include <numbers>

#include "maths/floats.hpp"

namespace upsweep::maths {

/// Beyond these, exp is 0 and infinity.
template <class T>
inline constexpr T kLowestExponent = kIsFloat<T> ? -105 : -746;
template <class T>
inline constexpr T kHighestExponent = kIsFloat<T> ? 89 : 710;

template <class T>
class Exponential {
 public:
  /// Clamps x, with selects that let a NaN through.
  explicit Exponential(Term<T> x, T lowest = kLowestExponent<T>) {
    constexpr T kShift = kRounder<T> + 2 * kBias<T>;
    x = select(x < lowest, lowest, x);
    x = select(x > kHighestExponent<T>, kHighestExponent<T>, x);
    const Term<T> shifted = fma(x, std::numbers::log2e_v<T>, kShift);
    twice_biased_ = bits_of(shifted);
    k_ = shifted - kShift;
    rough_r_ = fma(k_, -Constants<T>::kLn2[0], x);  // exact, as the leading bits cancel
  }

  [[nodiscard]] Term<T> r() const { return fma(k_, -Constants<T>::kLn2[1], rough_r_); }

  /// expm1(r + extra), for a tiny `extra`. The head is exact, so all the error is in the smaller tail.
  [[nodiscard]] Pair<T> expm1_of_r(Term<T> extra = {}) const {
    const Term<T> rest = fma(k_, -Constants<T>::kLn2[1], extra);
    const Term<T> r = rough_r_ + rest;
    const Term<T> square = r * r;
    return {rough_r_, fma(square, polynomial(r, Constants<T>::kExp), rest)};
  }

  /// y * 2^k. It takes two factors, as 2^k may itself be out of range. Only the second can round.
  [[nodiscard]] Term<T> scale(Term<T> y) const {
    const auto first = twice_biased_ >> 1;
    const Term<T> partly = y * power_of_two(first);
    return partly * power_of_two(twice_biased_ - first);
  }

  /// 2^(k - 1), which is finite even where 2^k is not.
  [[nodiscard]] Term<T> half_scale() const { return power_of_two(twice_biased_ - (kBias<T> + 1)); }

 private:
  Term<Bits<T>> twice_biased_;  // its low bits are k plus twice the bias
  Term<T> k_;
  Term<T> rough_r_;
};

template <class T>
Term<T> exp(Term<T> x) {
  const Exponential<T> parts(x);
  const Term<T> r = parts.r();
  return parts.scale(fma(fma(polynomial(r, Constants<T>::kExp), r, 1), r, 1));
}

template <class T>
Term<T> expm1(Term<T> x) {
  const Exponential<T> parts(x, -40);  // where the result has reached -1
  const auto [head, tail] = parts.expm1_of_r();
  const Term<T> scale = parts.half_scale();
  const Term<T> result = 2 * fma(scale, tail, fma(scale, head, scale - T{0.5}));
  // Halving would lose a subnormal's last bit, and the sums would lose the sign of a zero.
  return select(abs(x) < std::numeric_limits<T>::epsilon() / 4, x, result);
}

template <class T>
Term<T> tanh(Term<T> x) {
  const Term<T> a = abs(x);
  const Term<T> square = a * a;
  const Term<T> near_zero = fma(polynomial(square, Constants<T>::kTanh) * square, a, a);
  const Term<T> far_out = 1 - 2 / (exp(a + a) + 1);
  return copysign(select(a < T{0.625}, near_zero, far_out), x);
}

}  // namespace upsweep::maths
