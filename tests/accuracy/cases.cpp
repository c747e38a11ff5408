#include "cases.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <upsweep/maths.hpp>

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

  T y(T x) {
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

}  // namespace

#define FUNCTION(name, ...)                                                                              \
  Function<T> {                                                                                          \
    #name, [](auto x, [[maybe_unused]] auto y) { return upsweep::name(__VA_ARGS__); },                   \
        [](T x, [[maybe_unused]] T y) { return upsweep::name(__VA_ARGS__); }, [](T x0, T y0) {           \
          return widely(x0, y0, [](auto x, [[maybe_unused]] auto y) { return std::name(__VA_ARGS__); }); \
        }                                                                                                \
  }

template <class T>
const std::array<Function<T>, 8>& functions() {
  static const std::array kAll = {FUNCTION(exp, x),    FUNCTION(expm1, x), FUNCTION(log, x), FUNCTION(log1p, x),
                                  FUNCTION(pow, x, y), FUNCTION(tanh, x),  FUNCTION(sin, x), FUNCTION(cos, x)};
  return kAll;
}

template <class T>
Arguments<T> random_arguments(std::size_t count, std::uint64_t seed) {
  Draws<T> draws(seed);
  Arguments<T> arguments;
  for (std::size_t i = 0; i < count; ++i) {
    arguments.x.push_back(draws.x(i % 6));
    arguments.y.push_back(draws.y(arguments.x.back()));
  }
  return arguments;
}

template <class T>
double error_in_ulps(T got, Wider<T> want) {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  const auto nearest = static_cast<T>(want);
  if (std::isnan(want)) return std::isnan(got) ? 0 : kWrong;
  if (std::isnan(got) || std::signbit(got) != std::signbit(want)) return kWrong;
  if (std::isinf(got) || std::isinf(nearest)) return got == nearest ? 0 : kWrong;

  auto binade = std::bit_cast<T>(std::bit_cast<Bits<T>>(nearest) & std::bit_cast<Bits<T>>(Limits::infinity()));
  if (std::abs(want) < binade) binade /= 2;
  const Wider<T> ulp = Wider<T>{std::max(binade, Limits::min())} * Limits::epsilon();
  return static_cast<double>(std::abs(got - want) / ulp);
}

template const std::array<Function<float>, 8>& functions();
template const std::array<Function<double>, 8>& functions();
template Arguments<float> random_arguments(std::size_t, std::uint64_t);
template Arguments<double> random_arguments(std::size_t, std::uint64_t);
template double error_in_ulps(float, double);
template double error_in_ulps(double, long double);

}  // namespace accuracy
