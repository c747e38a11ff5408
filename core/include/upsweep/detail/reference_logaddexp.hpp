// The arithmetic of the host reference's `logaddexp`. It takes the library's steps, and so gives its bits.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <type_traits>

namespace upsweep::reference::detail {

/// ln(2) in two pieces, and the polynomials of e^r = 1 + r + r^2 P(r) and log1p(t) = t + t^2 P(t - 1/2).
template <class T>
struct LogAddExpConstants;

// NOLINTBEGIN(modernize-use-std-numbers): a first piece belongs with the other
template <>
struct LogAddExpConstants<float> {
  static constexpr float kLowestGap = -105;
  static constexpr std::array kLn2 = {0x1.62e43p-1F, -0x1.05c61p-29F};
  static constexpr std::array kExp = {0x1.fffffep-2F, 0x1.5554bp-3F, 0x1.555672p-5F, 0x1.12270ep-7F, 0x1.6bec1cp-10F};
  static constexpr std::array kLog1p = {-0x1.833704p-2F, 0x1.6f0d74p-3F,  -0x1.7de0aep-4F,
                                        0x1.a28596p-5F,  -0x1.d99532p-6F, 0x1.10e722p-6F,
                                        -0x1.4d726ep-7F, 0x1.c645c8p-8F,  -0x1.b3881cp-9F};
};

template <>
struct LogAddExpConstants<double> {
  static constexpr double kLowestGap = -746;
  static constexpr std::array kLn2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
  static constexpr std::array kExp = {
      0x1.0000000000005p-1, 0x1.555555555553ap-3, 0x1.5555555552304p-5,  0x1.1111111118ee8p-7,  0x1.6c16c17ec6838p-10,
      0x1.a01a01754746p-13, 0x1.a019a7b31b2dp-16, 0x1.71de87c71a182p-19, 0x1.28a198dca7318p-22, 0x1.ae6bae9af75cdp-26};
  static constexpr std::array kLog1p = {-0x1.833704d019edp-2,   0x1.6f0d7bd624bd6p-3,   -0x1.7ddf1fe86ab4p-4,
                                        0x1.a279c04c7ece1p-5,   -0x1.da348248a496cp-6,  0x1.131116f7edebap-6,
                                        -0x1.44ba45c792cd5p-7,  0x1.84905141cd801p-8,   -0x1.d5fafc554efa8p-9,
                                        0x1.1ebce16688bafp-9,   -0x1.60745647169b4p-10, 0x1.b3ef2f6dc7671p-11,
                                        -0x1.0ef6481d75b8ep-11, 0x1.522fc40ac4945p-12,  -0x1.a9957e03ae209p-13,
                                        0x1.0f3ed1eaa7862p-13,  -0x1.4b9ea8ec2aec1p-14, 0x1.718a27408d719p-15,
                                        -0x1.17b58fb47442cp-15, 0x1.18abe22f472dfp-15,  -0x1.167d394f9fbd8p-16};
};
// NOLINTEND(modernize-use-std-numbers)

template <class T, std::size_t N>
T polynomial(T x, const std::array<T, N>& coefficients) {
  T sum = coefficients.back();
  for (std::size_t i = N - 1; i-- > 0;) sum = std::fma(sum, x, coefficients[i]);
  return sum;
}

struct LogAddExp {
  template <class T>
  static T identity() {
    return -std::numeric_limits<T>::infinity();
  }

  template <class T>
  static T apply(T a, T b) {
    static_assert(std::is_floating_point_v<T>, "logaddexp works in floats: name one, as in reduce<double>");
    using C = LogAddExpConstants<T>;
    if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<T>::quiet_NaN();
    const T lower = b < a ? b : a;
    const T higher = b < a ? a : b;
    const T gap = lower - higher;

    // t is e^gap, as 2^k e^r. Adding kRounder rounds to an integer, and its parity settles ties.
    T t = 0;
    if (gap > C::kLowestGap) {
      constexpr T kRounder = T{1.5} / std::numeric_limits<T>::epsilon() + 1;
      const T k = std::fma(gap, std::numbers::log2e_v<T>, kRounder) - kRounder;
      const T r = std::fma(k, -C::kLn2[0], lower) - std::fma(k, C::kLn2[1], higher);
      t = std::ldexp(std::fma(std::fma(polynomial(r, C::kExp), r, T{1}), r, T{1}), static_cast<int>(k));
    }
    const T series = polynomial(t - T{0.5}, C::kLog1p);
    return std::abs(higher) < t ? std::fma(series, t * t, higher) + t : std::fma(series, t * t, t) + higher;
  }
};

}  // namespace upsweep::reference::detail
