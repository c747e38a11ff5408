// The host reference's true sums: one long integer, in units of the least subnormal.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

namespace upsweep::reference::detail {

/// Integers wrap.
template <class T>
class TrueSum {
 public:
  static_assert(std::is_integral_v<T>, "exact_sum takes numbers, and tuples of them");

  void add(T item) { sum_ += static_cast<std::uint64_t>(item); }
  [[nodiscard]] T rounded() const { return static_cast<T>(sum_); }

 private:
  std::uint64_t sum_ = 0;
};

template <class... Ts>
class TrueSum<std::tuple<Ts...>> {
 public:
  void add(const std::tuple<Ts...>& item) {
    std::apply([&](auto&... sums) { std::apply([&](const auto&... fields) { (sums.add(fields), ...); }, item); },
               sums_);
  }

  [[nodiscard]] std::tuple<Ts...> rounded() const {
    return std::apply([](const auto&... sums) { return std::tuple<Ts...>(sums.rounded()...); }, sums_);
  }

 private:
  std::tuple<TrueSum<Ts>...> sums_;
};

template <class T>
  requires(std::is_same_v<T, float> || std::is_same_v<T, double>)
class TrueSum<T> {
 public:
  void add(T item) {
    if (!std::isfinite(item)) {
      unbounded_ += item;
      return;
    }
    const auto bits = std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(std::abs(item));
    const std::size_t place = std::max<std::size_t>(bits >> (kPrecision - 1), 1) - 1;
    const std::uint64_t significand = bits - (std::uint64_t{place} << (kPrecision - 1));
    const std::int64_t sign = item < 0 ? -1 : 1;
    digits_[place / kWidth] += sign * static_cast<std::int64_t>(significand << place % kWidth & kMask);
    const std::uint64_t rest = significand >> (kWidth - place % kWidth);
    digits_[place / kWidth + 1] += sign * static_cast<std::int64_t>(rest & kMask);
    digits_[place / kWidth + 2] += sign * static_cast<std::int64_t>(rest >> kWidth);
    if (++uncarried_ == 0) carry(digits_);
  }

  /// To nearest, with ties to even.
  [[nodiscard]] T rounded() const {
    if (!std::isfinite(unbounded_)) return unbounded_;
    Digits digits = digits_;
    carry(digits);
    if (digits.back() >= 0) return nearest(digits);
    for (std::int64_t& digit : digits) digit = -digit;
    carry(digits);
    return -nearest(digits);
  }

 private:
  using Limits = std::numeric_limits<T>;

  static constexpr std::size_t kPrecision = Limits::digits;
  static constexpr int kUnit = Limits::min_exponent - Limits::digits;  ///< The exponent of the least subnormal.
  static constexpr std::size_t kWidth = 32;
  static constexpr std::uint64_t kMask = (std::uint64_t{1} << kWidth) - 1;

  /// From the lowest up, with room for 2^64 of the greatest item.
  using Digits = std::array<std::int64_t, (Limits::max_exponent - kUnit + 64) / kWidth + 1>;

  /// Leaves the sign in the last digit alone.
  static void carry(Digits& digits) {
    for (std::size_t i = 0; i + 1 < digits.size(); ++i) {
      digits[i + 1] += digits[i] >> kWidth;
      digits[i] &= std::int64_t{kMask};
    }
  }

  static T nearest(const Digits& digits) {
    const auto digit = [&](std::size_t i) { return static_cast<std::uint64_t>(digits[i]); };
    const auto bit = [&](std::size_t i) { return digit(i / kWidth) >> i % kWidth & 1; };
    const auto is_set = [](std::int64_t value) { return value != 0; };
    const auto lowest = static_cast<std::size_t>(std::ranges::find_if(digits, is_set) - digits.begin());
    if (lowest == digits.size()) return 0;
    const auto highest =
        static_cast<std::size_t>(digits.rend() - std::find_if(digits.rbegin(), digits.rend(), is_set)) - 1;
    const std::size_t zeros = lowest * kWidth + static_cast<std::size_t>(std::countr_zero(digit(lowest)));
    const std::size_t length = highest * kWidth + static_cast<std::size_t>(std::bit_width(digit(highest)));
    const std::size_t dropped = std::max(length, kPrecision) - kPrecision;
    std::uint64_t kept = 0;
    for (std::size_t i = length; i > dropped; --i) kept = 2 * kept + bit(i - 1);
    const bool is_tie = zeros + 1 == dropped;
    if (dropped > 0 && bit(dropped - 1) == 1 && (!is_tie || kept % 2 == 1)) ++kept;
    return std::ldexp(static_cast<T>(kept), static_cast<int>(dropped) + kUnit);
  }

  Digits digits_{};
  std::uint16_t uncarried_ = 0;
  T unbounded_ = 0;  ///< The sum of the infinities and NaNs.
};

}  // namespace upsweep::reference::detail
