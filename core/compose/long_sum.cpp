#include "compose/long_sum.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

#include "compose/accumulators.hpp"

namespace upsweep::detail {
namespace {

using I32 = Value<std::int32_t>;
using U32 = Value<std::uint32_t>;
using I64 = Value<std::int64_t>;
using U64 = Value<std::uint64_t>;

/// More would make a limb of the exponent by a wider product, and save little.
constexpr int kMostExponents = 16;

template <class F>
struct Layout {
  using Bits = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;

  static constexpr std::uint32_t kWidth = 8 * sizeof(F);
  static constexpr std::uint32_t kFraction = std::numeric_limits<F>::digits - 1;
  static constexpr Bits kInfinity = infinity_of<F>();
  /// The greatest of FloatParts::exponent, which is that of an infinity.
  static constexpr std::uint32_t kMostExponent = (kInfinity >> kFraction) - 1;
  /// A `double` makes two terms, of which the lower has this many bits.
  static constexpr std::uint32_t kLowBits = sizeof(F) == 4 ? 0 : 26;
};

/// A finite number is `significand << exponent` units. It is all in integers, as a device may take a subnormal for 0.
template <class F>
struct FloatParts : Layout<F> {
  using Bits = typename Layout<F>::Bits;
  using Layout<F>::kFraction, Layout<F>::kInfinity, Layout<F>::kWidth;

  explicit FloatParts(Ref number)
      : bits(bit_cast<Bits>(Value<F>(number))),
        magnitude(bits & constant<Bits{std::numeric_limits<Bits>::max() / 2}>),
        sign(bits >> constant<kWidth - 1>),
        exponent(max(U32(magnitude >> constant<kFraction>), constant<1U>) - constant<1U>),
        significand(magnitude - (Value<Bits>(exponent) << constant<kFraction>)) {}

  template <class T>
  [[nodiscard]] T with_sign(const T& part) const {
    return part * T(constant<1> - constant<2> * I32(sign));
  }
  [[nodiscard]] Value<bool> is_finite() const { return magnitude < constant<kInfinity>; }
  [[nodiscard]] Value<bool> is_nan() const { return magnitude > constant<kInfinity>; }

  Value<Bits> bits;
  Value<Bits> magnitude;
  U32 sign;
  U32 exponent;
  Value<Bits> significand;
};

/// The highest 64 bits of an integer that is not negative, from its leading 1 on. The last also says whether any below
/// them is set.
struct Leading {
  U64 bits = constant<0U>;
  U32 highest = constant<0U>;  ///< The position of that 1.

  /// Puts a digit above all that came before.
  [[nodiscard]] Leading with(U64 digit, U32 position) const {
    const U32 zeros = countl_zero(digit);
    const U32 top = position + constant<63U> - zeros;
    const U32 shift = top - highest;
    const Value<bool> is_near = shift < constant<64U>;
    const U64 kept = select(is_near, bits >> shift, constant<0U>);
    const U64 lost = select(is_near, bits << (constant<64U> - shift), bits);
    const Value<bool> is_zero = digit == constant<0U>;
    return {select(is_zero, bits, digit << zeros | kept | U64(lost != constant<0U>)), select(is_zero, highest, top)};
  }
};

/// What is not finite among some numbers. A NaN counts as both infinities.
struct Infinities {
  Value<bool> positive;
  Value<bool> negative;
};

/// To nearest, and to even at a tie. A carry out of the significand goes on into the exponent.
template <class F>
Ref round_to(const Leading& sum, Value<bool> is_negative, const Infinities& infinities) {
  using L = Layout<F>;
  const U32 exponent = max(sum.highest, constant<L::kFraction>) - constant<L::kFraction>;
  const U32 shift = constant<63U> - (sum.highest - exponent);
  const U64 significand = sum.bits >> shift;
  const U64 rest = sum.bits << (constant<64U> - shift);
  const U64 rounds_up((rest | (significand & constant<1U>)) > constant<std::uint64_t{1} << 63>);
  const U64 finite = (U64(exponent) << constant<L::kFraction>)+significand + rounds_up;

  const Value<bool> is_special = infinities.positive || infinities.negative;
  const U64 infinity = constant<L::kInfinity>;
  const U64 sign = U64(select(is_special, infinities.negative, is_negative)) << constant<L::kWidth - 1>;
  const U64 number = select(is_special, infinity, min(finite, infinity)) | sign;
  const U64 nan = constant<L::kInfinity | L::kInfinity / 2>;
  return bit_cast<F>(Value<typename L::Bits>(select(infinities.positive && infinities.negative, nan, number))).ref();
}

}  // namespace

LongSum::LongSum(Type type, std::size_t count)
    : type_(type), words_(with_float(type, [&]<class F>(F) {
        const auto spare = static_cast<std::size_t>(std::bit_width((count + 1) | UINT32_MAX));
        return (Layout<F>::kMostExponent + Layout<F>::kFraction + spare) / 64 + 1;
      })) {}

Refs LongSum::of(Trace& trace, Ref number) const {
  return with_float(type_, [&]<class F>(F) {
    const FloatParts<F> parts(number);
    const I64 significand = parts.with_sign(I64(parts.significand));
    const U32 first = parts.exponent >> constant<6U>;
    const I64 low = significand << parts.exponent;
    const I64 high = significand >> constant<1U> >> ~parts.exponent;
    const I64 above = significand >> constant<63U>;
    Refs sum(trace.memory());
    for (std::size_t w = 0; w < words_; ++w) {
      const I32 offset = I32(trace.constant(Type::i32, w)) - I32(first);
      const I64 upper = select(offset == constant<1>, high, select(offset < constant<0>, constant<0>, above));
      sum.push_back(U64(select(offset == constant<0>, low, upper)).ref());
    }
    const U32 flags = select(parts.is_nan(), constant<3U>, parts.sign + constant<1U>);
    sum.push_back(Value<std::uint8_t>(select(parts.is_finite(), constant<0U>, flags)).ref());
    return sum;
  });
}

Refs LongSum::add(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) const {
  Refs sum(trace.memory());
  U64 carry = constant<0U>;
  for (std::size_t w = 0; w < words_; ++w) {
    const U64 both = U64(a[w]) + U64(b[w]);
    const U64 word = both + carry;
    carry = U64(both < U64(a[w]) || word < both);
    sum.push_back(word.ref());
  }
  sum.push_back(trace.like_first(Op::bit_or, {a.back(), b.back()}));
  return sum;
}

Value<bool> LongSum::has_special(std::span<const Ref> sum, std::uint32_t special) {
  return (U32(Value<std::uint8_t>(sum.back())) >> special & constant<1U>) != constant<0U>;
}

Ref LongSum::rounded(std::span<const Ref> sum) const {
  const Value<bool> is_negative = I64(U64(sum[words_ - 1])) < constant<0>;
  const U64 flips = constant<0U> - U64(is_negative);
  Value<bool> carry = is_negative;
  Leading leading;
  U32 position = constant<0U>;
  for (const Ref word : sum.first(words_)) {
    leading = leading.with((U64(word) ^ flips) + U64(carry), position);
    carry = carry && U64(word) == constant<0U>;
    position = position + constant<64U>;
  }
  const Infinities infinities{has_special(sum, 0), has_special(sum, 1)};
  return with_float(type_, [&]<class F>(F) { return round_to<F>(leading, is_negative, infinities); });
}

// A term is below 2^(its bits + exponents - 1). The carry from the limbs below adds at most a third to their sum.
LimbSum::LimbSum(Type type, std::size_t count)
    : type_(type), exponents_(with_float(type, [&]<class F>(F) {
        const int term_bits = Layout<F>::kFraction + 1 - Layout<F>::kLowBits;
        return std::min(kMostExponents, 64 - term_bits - static_cast<int>(std::bit_width(count + count / 2 + 1)));
      })) {}

LimbSum LimbSum::of_digits(Type type) {
  LimbSum sum(type, 0);
  sum.exponents_ = kDigitBits;
  return sum;
}

std::uint32_t LimbSum::finite_limbs() const {
  if (width() == kDigitBits) return static_cast<std::uint32_t>(2 * LongSum(type_, LongSum::kAnyCount).words());
  return with_float(type_, [&]<class F>(F) { return (Layout<F>::kMostExponent + Layout<F>::kLowBits) / width() + 1; });
}

Refs LimbSum::terms(Trace& trace, Ref number) const {
  const std::uint32_t exponents = width();
  const std::uint32_t reciprocal = (0xFFFF + exponents) / exponents;
  return with_float(type_, [&]<class F>(F) {
    constexpr std::uint32_t kLowBits = Layout<F>::kLowBits;
    const FloatParts<F> parts(number);
    Refs terms(trace.memory());
    const auto add = [&](I32 digits, U32 exponent) {
      const Limb limb = exponent * reciprocal >> constant<16U>;
      const I32 scale = constant<1> << (exponent - limb * exponents);
      terms.insert(terms.end(), {limb.ref(), U64(I64(parts.with_sign(digits)) * I64(scale)).ref()});
    };
    add(parts.significand >> constant<kLowBits>, parts.exponent + constant<kLowBits>);
    const Limb special = select(parts.is_nan(), limbs() - 2, limbs() - 4) + parts.sign;
    terms[0] = select(parts.is_finite(), Limb(terms[0]), special).ref();
    if (kLowBits != 0) add(parts.significand & constant<(1U << kLowBits) - 1>, parts.exponent);
    return terms;
  });
}

// One pass over the limbs finds the sign. The next carries through their magnitude, which leaves plain digits.
Ref LimbSum::rounded(const Reader& read) const {
  const auto limb_at = [&](Limb limb) { return I64(read(limb)); };
  const U32 width = exponents_;
  const Limb finite = finite_limbs();
  const auto goes_on = [&](Limb limb, const auto&... /*state*/) { return limb < finite; };
  const Limb first = constant<0U>;
  const I64 none = constant<0>;

  const auto find_sign = [&](Limb limb, I64 carry) {
    return std::tuple(limb + constant<1U>, (carry + limb_at(limb)) >> width);
  };
  const Value<bool> is_negative = std::get<1>(loop(std::tuple(first, none), goes_on, find_sign)) < constant<0>;

  const auto find_digits = [&](Limb limb, I64 carry, U64 bits, U32 highest) {
    const I64 own = limb_at(limb);
    const I64 sum = carry + select(is_negative, -own, own);
    const Leading next = Leading{bits, highest}.with(sum - (sum >> width << width), limb * width);
    return std::tuple(limb + constant<1U>, sum >> width, next.bits, next.highest);
  };
  const auto [end, carry, bits, highest] = loop(std::tuple(first, none, U64(none), first), goes_on, find_digits);
  const Leading leading = Leading{bits, highest}.with(carry, finite * width);

  const Value<bool> has_nan = (limb_at(finite + constant<2U>) | limb_at(finite + constant<3U>)) != constant<0>;
  const Infinities infinities{has_nan || limb_at(finite) != constant<0>,
                              has_nan || limb_at(finite + constant<1U>) != constant<0>};
  return with_float(type_, [&]<class F>(F) { return round_to<F>(leading, is_negative, infinities); });
}

}  // namespace upsweep::detail
