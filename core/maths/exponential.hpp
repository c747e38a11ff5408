// The exponentials and the hyperbolic functions, with no branch. Most write x as k ln(2) + r, for an integer k and
// |r| <= ln(2) / 2.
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

/// With selects that let a NaN through.
template <class T>
Term<T> clamped(Term<T> x, T lowest, T highest) {
  x = select(x < lowest, lowest, x);
  return select(x > highest, highest, x);
}

/// y * 2^k, where the low bits of `twice_biased` are k plus twice the bias. It takes two factors, as 2^k may itself be
/// out of range. Only the second can round.
template <class T>
Term<T> scaled(Term<T> y, Term<Bits<T>> twice_biased) {
  const auto first = twice_biased >> 1;
  const Term<T> partly = y * power_of_two(first);
  return partly * power_of_two(twice_biased - first);
}

/// e^r, for |r| <= ln(2) / 2.
template <class T>
Term<T> exp_near_zero(Term<T> r) {
  return fma(fma(polynomial(r, Constants<T>::kExp), r, 1), r, 1);
}

/// 2^r, for |r| <= 1/2.
template <class T>
Term<T> exp2_near_zero(Term<T> r) {
  return fma(polynomial(r, Constants<T>::kExp2), r, 1);
}

template <class T>
class Exponential {
 public:
  explicit Exponential(Term<T> x, T lowest = kLowestExponent<T>, T highest = kHighestExponent<T>) {
    constexpr T kShift = kRounder<T> + 2 * kBias<T>;
    x = clamped(x, lowest, highest);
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

  /// y * 2^k.
  [[nodiscard]] Term<T> scale(Term<T> y) const { return scaled(y, twice_biased_); }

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
  return parts.scale(exp_near_zero(parts.r()));
}

template <class T>
Term<T> exp2(Term<T> x) {
  constexpr T kShift = kRounder<T> + 2 * kBias<T>;
  constexpr T kBeyondRange = kBias<T> + kFractionBits<T> + 2;
  x = clamped(x, -kBeyondRange, kBeyondRange);
  const Term<T> shifted = x + kShift;
  const Term<T> power = exp2_near_zero(x - (shifted - kShift));
  return scaled(power, bits_of(shifted));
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

/// e^|x| / 2, which is finite for a little longer than e^|x|.
template <class T>
Term<T> half_exp_of_magnitude(Term<T> x) {
  const Exponential<T> parts(abs(x), 0, kHighestExponent<T> + 1);
  return parts.scale(exp_near_zero(parts.r()) * T{0.5});
}

template <class T>
Term<T> sinh(Term<T> x) {
  const Term<T> a = abs(x);
  const Term<T> square = a * a;
  const Term<T> near_zero = fma(polynomial(square, Constants<T>::kSinh) * square, a, a);
  const Term<T> half = half_exp_of_magnitude(x);
  const Term<T> far_out = half - T{0.25} / half;
  return copysign(select(a < T{1.5}, near_zero, far_out), x);
}

template <class T>
Term<T> cosh(Term<T> x) {
  const Term<T> half = half_exp_of_magnitude(x);
  return half + T{0.25} / half;
}

/// The higher operand plus log1p(exp(lower - higher)). It is an operator of scans, so it is short and has no division.
/// <upsweep/detail/reference_logaddexp.hpp> repeats it step for step.
template <class T>
Term<T> logaddexp(Term<T> a, Term<T> b) {
  using C = Constants<T>;
  // 2^k is made 2^64 times too large, so that it is normal.
  constexpr T kShift = kRounder<T> + kBias<T> + 64;
  const auto [lower, higher] = lower_and_higher(a, b);
  const Term<T> gap = lower - higher;
  const Term<T> shifted = fma(gap, std::numbers::log2e_v<T>, kShift);
  const Term<T> k = shifted - kShift;
  // The gap has been rounded, so r comes from the operands themselves.
  const Term<T> reduced = fma(k, -C::kLn2[0], lower);
  const Term<T> power = exp_near_zero(reduced - fma(k, C::kLn2[1], higher));
  const Term<T> usual = power * power_of_two(bits_of(shifted)) * T{0x1p-64};
  // Equal infinities have a gap of NaN, and add nothing.
  const Term<T> otherwise = select(lower == lower, 0, lower);  // NOLINT(misc-redundant-expression): a test for NaN
  const Term<T> t = select(gap > kLowestExponent<T>, usual, otherwise);

  // higher + t + t^2 P(t - 1/2), with the largest term last.
  const Term<bool> t_leads = abs(higher) < t;
  const Term<T> square = t * t;
  const Term<T> series = polynomial(t - T{0.5}, C::kLog1p);
  const Term<T> rest = fma(series, square, select(t_leads, higher, t));
  return rest + select(t_leads, t, higher);
}

}  // namespace upsweep::maths
