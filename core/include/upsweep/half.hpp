// The 16-bit floats, as host types. They only store a number: arithmetic on them is in `float`, as that on narrow
// integers is in `int`. The conversions work on bits, so no compiler flag or floating-point mode changes them. This
// header needs no other of the library, and nothing to link.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace upsweep {

// NOLINTBEGIN(readability-identifier-naming): they stand beside `float`
struct half;
struct bfloat16;
// NOLINTEND(readability-identifier-naming)

namespace detail {

template <class T>
concept ShortFloat = std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

/// The type in which arithmetic on a T starts.
template <class T>
using Unpacked = std::conditional_t<ShortFloat<T>, float, T>;

/// An IEEE 754 binary format of up to 64 bits.
template <int ExponentBits, int FractionBits>
struct Binary {
  static constexpr int kFractionBits = FractionBits;
  static constexpr int kLowestExponent = 2 - (1 << (ExponentBits - 1));  ///< Of a normal number.
  static constexpr std::uint64_t kUnit = std::uint64_t{1} << FractionBits;
  static constexpr std::uint64_t kSign = kUnit << ExponentBits;
  static constexpr std::uint64_t kInfinity = kSign - kUnit;
  static constexpr std::uint64_t kNan = kInfinity + kUnit / 2;

  /// The bits of the number nearest to `significand * 2^exponent`, with ties to even.
  static constexpr std::uint64_t nearest(std::uint64_t significand, int exponent) {
    const int leading = exponent + 63 - std::countl_zero(significand);
    const int binade = leading < kLowestExponent ? kLowestExponent : leading;
    const int dropped = binade - FractionBits - exponent;
    if (significand == 0 || dropped > 64) return 0;
    std::uint64_t kept = dropped > 0 ? significand >> (dropped - 1) >> 1 : significand << -dropped;
    if (dropped > 0 && (significand << (64 - dropped) | (kept & 1)) > std::uint64_t{1} << 63) ++kept;
    // The leading 1, and any carry out of it, add to the exponent field.
    const std::uint64_t bits = static_cast<std::uint64_t>(binade - kLowestExponent) * kUnit + kept;
    return bits < kInfinity ? bits : kInfinity;
  }

  template <class From>
  static constexpr std::uint64_t convert(std::uint64_t bits) {
    const std::uint64_t sign = bits & From::kSign ? kSign : 0;
    const std::uint64_t magnitude = bits & (From::kSign - 1);
    if (magnitude >= From::kInfinity) return sign | (magnitude == From::kInfinity ? kInfinity : kNan);
    const std::uint64_t steps = magnitude < From::kUnit ? 0 : magnitude / From::kUnit - 1;
    return sign | nearest(magnitude - steps * From::kUnit,
                          From::kLowestExponent - From::kFractionBits + static_cast<int>(steps));
  }
};

/// What `half` and `bfloat16` share.
template <class Self, int ExponentBits>
struct Float16 {
  using Promoted = float;
  using Layout = Binary<ExponentBits, 15 - ExponentBits>;

  std::uint16_t bits;

  Float16() = default;  // NOLINT(bugprone-crtp-constructor-accessibility): it keeps Self trivial

  /// Rounds once, to nearest with ties to even. A number that is too large becomes an infinity.
  template <class X>
    requires(std::is_arithmetic_v<Unpacked<X>> && sizeof(X) <= 8)
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): Self inherits it
  constexpr Float16(X x) : bits(static_cast<std::uint16_t>(encode(static_cast<Unpacked<X>>(x)))) {}

  static constexpr Self from_bits(std::uint16_t bits) { return std::bit_cast<Self>(bits); }

  /// Exact.
  constexpr operator float() const {
    return std::bit_cast<float>(static_cast<std::uint32_t>(Binary<8, 23>::convert<Layout>(bits)));
  }

  friend constexpr Self& operator+=(Self& a, float b) { return a = a + b; }
  friend constexpr Self& operator-=(Self& a, float b) { return a = a - b; }
  friend constexpr Self& operator*=(Self& a, float b) { return a = a * b; }
  friend constexpr Self& operator/=(Self& a, float b) { return a = a / b; }

 private:
  template <class X>
  static constexpr std::uint64_t encode(X x) {
    if constexpr (std::is_same_v<X, float>) {
      return Layout::template convert<Binary<8, 23>>(std::bit_cast<std::uint32_t>(x));
    } else if constexpr (std::is_floating_point_v<X>) {
      return Layout::template convert<Binary<11, 52>>(std::bit_cast<std::uint64_t>(x));
    } else {
      const auto wide = static_cast<std::uint64_t>(+x);
      return std::is_signed_v<X> && wide >> 63 ? Layout::kSign | Layout::nearest(0 - wide, 0)
                                               : Layout::nearest(wide, 0);
    }
  }
};

// NOLINTBEGIN(readability-identifier-naming): the names are the standard's
template <class T, int ExponentBits>
struct Float16Limits : std::numeric_limits<float> {
  static constexpr bool is_iec559 = ExponentBits == 5;
  static constexpr int digits = 16 - ExponentBits;
  static constexpr int digits10 = (digits - 1) * 301 / 1000;
  static constexpr int max_digits10 = digits * 301 / 1000 + 2;
  static constexpr int max_exponent = 1 << (ExponentBits - 1);
  static constexpr int min_exponent = 3 - max_exponent;
  static constexpr int max_exponent10 = max_exponent * 301 / 1000;
  static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;

  static constexpr T denorm_min() noexcept { return T::from_bits(1); }
  static constexpr T min() noexcept { return T::from_bits(T::Layout::kUnit); }
  static constexpr T max() noexcept { return T::from_bits(T::Layout::kInfinity - 1); }
  static constexpr T lowest() noexcept { return -max(); }
  static constexpr T epsilon() noexcept { return 1.0F / T::Layout::kUnit; }
  static constexpr T round_error() noexcept { return 0.5F; }
  static constexpr T infinity() noexcept { return T::from_bits(T::Layout::kInfinity); }
  static constexpr T quiet_NaN() noexcept { return T::from_bits(T::Layout::kNan); }
  static constexpr T signaling_NaN() noexcept { return T::from_bits(T::Layout::kInfinity + 1); }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace detail

/// IEEE 754's binary16: 11 significant bits, up to 65504.
struct half : detail::Float16<half, 5> {
  using Float16::Float16;
};

/// The upper half of a `float`: 8 significant bits, and the same range.
struct bfloat16 : detail::Float16<bfloat16, 8> {
  using Float16::Float16;
};

}  // namespace upsweep

template <>
struct std::numeric_limits<upsweep::half> : upsweep::detail::Float16Limits<upsweep::half, 5> {};
template <>
struct std::numeric_limits<upsweep::bfloat16> : upsweep::detail::Float16Limits<upsweep::bfloat16, 8> {};
