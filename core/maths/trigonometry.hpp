// sin, cos and tan. They write |x| as k pi / 2 + r, for an integer k and |r| at most about pi / 4.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <tuple>

#include "maths/floats.hpp"

namespace upsweep::maths {

/// The head and tail of r, and an integer whose two low bits are those of k.
template <class T>
using Angle = std::tuple<Term<T>, Term<T>, Term<Bits<T>>>;

/// Up to here three pieces of pi / 2 give all the digits of r, even for the x that is nearest to a multiple.
template <class T>
inline constexpr T kLargestShortAngle = kIsFloat<T> ? T{0x1p17} : T{0x1p40};

/// Cody and Waite's reduction. An infinity gives NaN.
template <class T>
Angle<T> reduce_short(Term<T> x) {
  constexpr auto kHalfPi = Constants<T>::kHalfPi;
  const Term<T> shifted = fma(x, 2 * std::numbers::inv_pi_v<T>, kRounder<T>);
  const Term<T> k = shifted - kRounder<T>;
  const Term<T> first = fma(k, -kHalfPi[0], x);  // exact, as the leading bits cancel
  const Pair<T> second = exact_product<T>(k, -kHalfPi[1]);
  const Pair<T> sum = exact_sum(first, second.head);
  const Pair<T> r = ordered_sum(sum.head, sum.tail + fma(k, -kHalfPi[2], second.tail));
  return {r.head, r.tail, bits_of(shifted)};
}

using Word = Term<std::uint64_t>;

/// The top word of the two, after a shift left by 0 to 63.
inline Word shift_pair(Word high, Word low, Word count) {
  const Word kept = high << count;
  const Word halved = low >> 1;
  return kept | halved >> (63 - count);
}

/// `Count` words of kTwoOverPi, from the bit at `position` on. The language has no tables, so they are selected.
template <std::size_t Count, std::size_t HighestPosition>
std::array<Word, Count> bits_of_two_over_pi(Word position) {
  static_assert(HighestPosition / 64 + Count < kTwoOverPi.size());
  const Word first = position >> 6;
  std::array<Word, Count + 1> words;
  for (std::size_t i = 0; i <= Count; ++i) words[i] = kTwoOverPi[i];
  for (std::size_t start = 1; start <= HighestPosition / 64; ++start) {
    const Term<bool> is_here = first == start;
    for (std::size_t i = 0; i <= Count; ++i) words[i] = select(is_here, kTwoOverPi[start + i], words[i]);
  }
  const Word offset = position & 63;
  std::array<Word, Count> window;
  for (std::size_t i = 0; i < Count; ++i) window[i] = shift_pair(words[i], words[i + 1], offset);
  return window;
}

/// Payne and Hanek's reduction, for a large finite x. It multiplies the significand, as an integer, by only those bits
/// of 2 / pi that matter: earlier ones add whole turns.
template <class T>
Angle<T> reduce_long(Term<T> x) {
  // The window starts at the bit that the significand's last place turns into 2 quadrants.
  constexpr std::uint64_t kOffset = kBias<T> + kFractionBits<T> - 62;
  const Word bits = convert<std::uint64_t>(bits_of(x));
  const Word significand = (bits & kFractionMask<T>) | (kFractionMask<T> + 1);
  const auto window =
      bits_of_two_over_pi<(kIsFloat<T> ? 2 : 3), 2 * kBias<T> - kOffset>((bits >> kFractionBits<T>)-kOffset);

  // x * 2 / pi modulo 4, with 2 bits before the point and 126 after.
  Word low = significand * window[1];
  Word high = significand * window[0];
  high = high + multiply_high(significand, window[1]);
  if constexpr (!kIsFloat<T>) {
    const Word carried = multiply_high(significand, window[2]);
    low = low + carried;
    high = high + convert<std::uint64_t>(low < carried);
  }

  // From a half up, the fraction is measured back from the next quadrant.
  const Word rounds_up = high >> 61 & 1;
  const Word flip = -rounds_up;
  const Word upper = shift_pair(high, low, 2) ^ flip;
  const Word lower = low << 2 ^ flip;
  const Word zeros = countl_zero(upper);  // under 64: no float is that near a multiple of pi / 2
  const Word fraction = shift_pair(upper, lower, zeros);

  constexpr std::uint64_t kTailMask = UINT64_MAX >> (kFractionBits<T> + 1);
  const Term<T> unit = power_of_two(convert<Bits<T>>((kBias<T> - 64) - zeros));
  const Term<T> signed_unit = select(rounds_up == 0, unit, -unit);
  const Pair<T> quadrants{convert<T>(fraction & ~kTailMask) * signed_unit,
                          convert<T>(fraction & kTailMask) * signed_unit};
  const Pair<T> product = quadrants * Pair<T>{Constants<T>::kHalfPi[0], Constants<T>::kHalfPi[1]};
  const Pair<T> r = ordered_sum(product.head, product.tail);
  return {r.head, r.tail, convert<Bits<T>>((high >> 62) + rounds_up)};
}

template <class T>
Angle<T> reduce_magnitude(Term<T> x) {
  const Term<T> a = abs(x);
  const Term<bool> is_large = a > kLargestShortAngle<T>;
  const Term<bool> is_long = is_large & (a < kInfinity<T>);
  return cond(is_long, [&] { return reduce_long(a); }, reduce_short(a));
}

/// y, negated if x has its sign bit set.
template <class T>
Term<T> times_sign_of(Term<T> y, Term<T> x) {
  const auto sign = bits_of(x) & kSignBit<T>;
  return with_bits(bits_of(y) ^ sign);
}

/// sin(|x| + quadrants * pi / 2).
template <class T>
Term<T> shifted_sine(Term<T> x, Term<Bits<T>> quadrants) {
  const auto [r, tail, k] = reduce_magnitude(x);
  const Term<T> square = r * r;
  const Term<T> cube = square * r;
  const Term<T> sine = r + fma(polynomial(square, Constants<T>::kSin), cube, tail);
  const Term<T> from_tail = -r * tail;
  const Term<T> cosine = 1 + fma(polynomial(square, Constants<T>::kCos), square, from_tail);

  const auto quadrant = k + quadrants;
  const auto unsigned_bits = bits_of(select((quadrant & 1) == 0, sine, cosine));
  return with_bits(unsigned_bits ^ (quadrant >> 1 << (8 * sizeof(T) - 1)));
}

template <class T>
Term<T> sin(Term<T> x) {
  return times_sign_of(shifted_sine<T>(x, 0), x);
}

template <class T>
Term<T> cos(Term<T> x) {
  return shifted_sine<T>(x, 1);
}

template <class T>
Term<T> tan(Term<T> x) {
  const auto [r, tail, k] = reduce_magnitude(x);
  const Term<T> square = r * r;
  const Term<T> cube = square * r;
  const Term<T> from_tail = fma(square, tail, tail);
  const Pair<T> tangent = ordered_sum(r, fma(polynomial(square, Constants<T>::kTan), cube, from_tail));

  // An odd quadrant has -1 / tan(r). A step of Newton's method takes in the tail.
  const Term<T> estimate = -1 / tangent.head;
  const Term<T> residual = fma(estimate, tangent.tail, fma(estimate, tangent.head, 1));
  const Term<T> if_odd = fma(estimate, residual, estimate);
  return times_sign_of(select((k & 1) == 0, tangent.head, if_odd), x);
}

}  // namespace upsweep::maths
