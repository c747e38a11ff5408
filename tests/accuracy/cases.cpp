#include "cases.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <upsweep/arithmetic.hpp>
#include <upsweep/maths.hpp>
#include <upsweep/operators.hpp>

namespace accuracy {
namespace {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : random_(seed) {}

  T x(std::size_t kind) {
    const int choice = static_cast<int>(random_() >> 40);
    switch (kind) {
      case 0:
        return any();
      case 1:
        return static_cast<T>(spread() * kLogRange);
      case 2:
        return static_cast<T>(std::ldexp(spread(), choice % 90 - 45));
      case 3:
        return static_cast<T>(std::ldexp(spread(), -(choice / 2 % kDigits)) + (choice % 2 == 0 ? 1 : -1));
      case 4:
        return static_cast<T>(std::round(std::ldexp(spread(), choice % 45)) * std::numbers::pi_v<long double> / 2);
      default:
        return static_cast<T>(spread() * 2);
    }
  }

  T like(T other) {
    if (random_() % 2 == 0) return x(random_() % 6);
    const int exponent = static_cast<int>(random_() % 6);
    return static_cast<T>(std::ldexp(spread(), exponent) * other);
  }

  T exponent_for(T x) {
    if (random_() % 16 == 0) return any();
    const auto in_range = static_cast<T>(spread() * kLogRange / std::log(std::abs(static_cast<double>(x))));
    return x < 0 ? std::round(in_range) : in_range;
  }

 private:
  static constexpr int kDigits = std::numeric_limits<T>::digits;
  static constexpr double kLogRange = (std::numeric_limits<T>::max_exponent + kDigits) * std::numbers::ln2;

  T any() { return std::bit_cast<T>(static_cast<Bits<T>>(random_())); }
  /// From -1 to 1.
  double spread() { return static_cast<double>(static_cast<std::int64_t>(random_())) * 0x1p-63; }

  std::mt19937_64 random_;
};

/// An infinite x needs no more digits, and glibc's powl is wrong at (-infinity, -2^63).
template <class T, class F>
Wider<T> widely(T x, T y, F f) {
  return std::isinf(x) ? f(x, y) : f(Wider<T>{x}, Wider<T>{y});
}

/// Three rounds of Halley's method, from the series' first term or from Winitzki's estimate.
template <class W>
W true_erfinv(W x) {
  const W a = std::abs(x);
  if (!(a < 1)) return a == 1 ? x * std::numeric_limits<W>::infinity() : std::numeric_limits<W>::quiet_NaN();
  constexpr W kSlope = 2 * std::numbers::inv_sqrtpi_v<W>;
  const bool is_central = a < W{0.5};
  const W w = -std::log((1 - a) * (1 + a));
  const W t = W{4.33F} - w / 2;
  W y = is_central ? a / kSlope : std::sqrt(std::sqrt(t * t + w / W{0.147F}) - t);
  for (int round = 0; round < 3; ++round) {
    const W step = (is_central ? std::erf(y) - a : (1 - a) - std::erfc(y)) * std::exp(y * y) / kSlope;
    y -= step / (1 + y * step);
  }
  return std::copysign(y, x);
}

template <class W>
W true_logaddexp(W x, W y) {
  if (std::isnan(x) || std::isnan(y)) return x + y;
  const auto [lower, higher] = std::minmax(x, y);
  return std::isinf(higher) ? higher : higher + std::log1p(std::exp(lower - higher));
}

}  // namespace

// `ours` and `theirs` are expressions of x and y.
#define COMPARE(name, pairing, ours, theirs, ...)                                                                      \
  Function<T> {                                                                                                        \
    name, Pairing::pairing, [](auto x, [[maybe_unused]] auto y) { return ours; },                                      \
        [](T x, [[maybe_unused]] T y) { return ours; },                                                                \
        [](T x0, T y0) { return widely(x0, y0, [](auto x, [[maybe_unused]] auto y) { return theirs; }); }, __VA_ARGS__ \
  }
#define UNARY(name) COMPARE(#name, none, upsweep::name(x), std::name(x), 2)
#define BINARY(name, pairing, bound) COMPARE(#name, pairing, upsweep::name(x, y), std::name(x, y), bound)

template <class T>
const std::vector<Function<T>>& functions() {
  using upsweep::abs;
  constexpr double kExact = std::numeric_limits<double>::min();
  // clang-format off
  static const std::vector kAll = {
      UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
      UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan),
      UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(cbrt), UNARY(erf), UNARY(erfc),
      COMPARE("erfinv", none, upsweep::erfinv(x), true_erfinv(x), 2),
      BINARY(pow, power, 2), BINARY(atan2, alike, 2), BINARY(hypot, alike, 2), BINARY(fmod, alike, kExact),
      COMPARE("logaddexp", alike, upsweep::logaddexp(abs(x), y), true_logaddexp(std::abs(x), y), 2),
      COMPARE("logaddexp_negative", alike, upsweep::logaddexp(-abs(x), -abs(y)),
              true_logaddexp(-std::abs(x), -std::abs(y)), 4, true)};
  // clang-format on
  return kAll;
}

template <class T>
Arguments<T> random_arguments(std::size_t count, std::uint64_t seed, Pairing pairing) {
  Draws<T> draws(seed);
  Arguments<T> arguments;
  for (std::size_t i = 0; i < count; ++i) {
    const T x = arguments.x.emplace_back(draws.x(i % 6));
    arguments.y.push_back(pairing == Pairing::alike ? draws.like(x) : draws.exponent_for(x));
  }
  return arguments;
}

template <class T>
double Function<T>::error_of(T got, T x, T y) const {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  const Wider<T> want = reference(x, y);
  if (std::isnan(want)) return std::isnan(got) ? 0 : kWrong;
  if (std::isnan(got) || (!cancels && std::signbit(got) != std::signbit(want))) return kWrong;
  if (std::isinf(got) || std::isinf(static_cast<T>(want))) return got == static_cast<T>(want) ? 0 : kWrong;

  const Wider<T> scale = std::max<Wider<T>>(std::abs(want), cancels ? std::min(std::abs(x), std::abs(y)) : 0);
  const auto nearest = static_cast<T>(scale);
  auto binade = std::bit_cast<T>(std::bit_cast<Bits<T>>(nearest) & std::bit_cast<Bits<T>>(Limits::infinity()));
  if (scale < binade) binade /= 2;
  const Wider<T> ulp = Wider<T>{std::max(binade, Limits::min())} * Limits::epsilon();
  return static_cast<double>(std::abs(got - want) / ulp);
}

template struct Function<float>;
template struct Function<double>;
template const std::vector<Function<float>>& functions();
template const std::vector<Function<double>>& functions();
template Arguments<float> random_arguments(std::size_t, std::uint64_t, Pairing);
template Arguments<double> random_arguments(std::size_t, std::uint64_t, Pairing);

}  // namespace accuracy
