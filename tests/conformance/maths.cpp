// exp, log and the other functions that are written in the traced language.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "accuracy/cases.hpp"
#include "support/arithmetic.hpp"

namespace conformance {
namespace {

using accuracy::Arguments;
using accuracy::Pairing;

/// What each function gives. They share one kernel, which every test here reuses.
template <class T>
std::vector<std::vector<T>> results_of(const up::Queue& q, const Arguments<T>& arguments) {
  const auto& functions = accuracy::functions<T>();
  const auto outputs = tabulate(functions.size(), [&](std::size_t) { return q.allocate<T>(arguments.x.size()); });
  const auto x = q.upload(arguments.x);
  const auto y = q.upload(arguments.y);
  up::for_each(q, x.size(), [&](auto i) {
    for (std::size_t f = 0; f < functions.size(); ++f) up::store(outputs[f], i, functions[f].traced(x[i], y[i]));
  });
  return tabulate(functions.size(), [&](std::size_t f) { return q.download(outputs[f]); });
}

template <class T>
std::vector<T> results_of(const up::Queue& q, std::string_view name, const Arguments<T>& arguments) {
  const auto& functions = accuracy::functions<T>();
  const auto found = std::ranges::find(functions, name, &accuracy::Function<T>::name);
  return results_of(q, arguments).at(static_cast<std::size_t>(found - functions.begin()));
}

/// The error is under its bound, and the bits are those of the host-number form.
template <class T>
void check_errors(const up::Queue& q, const Arguments<T>& arguments) {
  const auto results = results_of(q, arguments);
  const auto& x = arguments.x;
  const auto& y = arguments.y;
  for (std::size_t f = 0; f < results.size(); ++f) {
    const auto& function = accuracy::functions<T>()[f];
    SCOPED_TRACE(function.name);
    std::vector<T> on_host;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool repeats = function.pairing == Pairing::none && i > 0 && x[i] == x[i - 1] && x[i] != 0;
      on_host.push_back(repeats ? on_host.back() : function.host(x[i], y[i]));
      if (repeats) continue;
      ASSERT_LT(function.error_of(results[f][i], x[i], y[i]), function.bound) << "at " << x[i] << ", " << y[i];
    }
    EXPECT_TRUE(same(results[f], on_host));
  }
}

template <class T>
Arguments<T> all_pairs(std::vector<T> values) {
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  const std::size_t n = values.size();
  return {tabulate(n * n, [&](std::size_t i) { return values[i / n]; }),
          tabulate(n * n, [&](std::size_t i) { return values[i % n]; })};
}

/// Where results overflow or underflow, where a function changes its method, and where a reduction cancels most.
template <class T>
Arguments<T> edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> centres = {Limits::denorm_min(), Limits::min(), Limits::max(), Limits::epsilon() / 4, 0.625, 1, 40};
  centres.insert(centres.end(), {std::log(Limits::max()), std::log(Limits::min()), std::log(Limits::denorm_min())});
  centres.insert(centres.end(), {std::numbers::ln2_v<T> / 2, std::numbers::sqrt2_v<T>, std::numbers::pi_v<T> / 4});
  centres.insert(centres.end(), {std::numbers::pi_v<T>, 0x1p17, 0x1p40, 1 / Limits::epsilon(), 2 / Limits::epsilon()});
  // The ends of the ranges of sinh, exp2, erf, erfc, erfinv and hypot, and of the series of asin and sinh.
  centres.insert(centres.end(),
                 {std::acosh(Limits::max()), Limits::max_exponent, -std::log2(Limits::denorm_min()), 0.5, 1.5});
  for (const double x : sizeof(T) == 4 ? std::array{4.0, 10.05, 0x1p-7, 0x1p50, 0x1p-50}
                                       : std::array{6.0, 27.2, 0x1p-15, 0x1p400, 0x1p-400}) {
    centres.push_back(static_cast<T>(x));
  }
  // Each is within 2^-29 or 2^-60 of a multiple of pi / 2.
  centres.push_back(static_cast<T>(sizeof(T) == 4 ? 16367173 * 0x1p72 : 6381956970095103 * 0x1p797));

  std::vector<T> values = edge_values<T>();
  for (const T x : centres) values.insert(values.end(), {std::nextafter(x, T{0}), x, std::nextafter(x, 2 * x)});
  return all_pairs(values);
}

/// Wherever an argument is a zero, an infinity or NaN, or C's result is, C defines that result exactly.
template <class T>
void check_special_values(const up::Queue& q) {
  using Limits = std::numeric_limits<T>;
  const auto arguments = all_pairs<T>({0, Limits::denorm_min(), 0.5, 1, 2, 2.5, 3, 2 / Limits::epsilon() - 1,
                                       Limits::max(), Limits::infinity(), Limits::quiet_NaN()});
  const auto is_special = [](T value) { return value == 0 || !std::isfinite(value); };
  const auto results = results_of(q, arguments);
  for (std::size_t f = 0; f < results.size(); ++f) {
    const auto& function = accuracy::functions<T>()[f];
    for (std::size_t i = 0; i < arguments.x.size(); ++i) {
      const T x = arguments.x[i];
      const T y = arguments.y[i];
      const auto want = static_cast<T>(function.reference(x, y));
      // Beside a finite number, a zero is nothing special to logaddexp.
      const auto settles = [&](T value) {
        return is_special(value) && (value != 0 || !function.name.starts_with("logadd"));
      };
      if (settles(x) || is_special(want) || (function.pairing != Pairing::none && settles(y)) ||
          (function.name == "pow" && std::abs(x) == 1)) {
        EXPECT_TRUE(same_value(results[f][i], want)) << ", for " << function.name << " at " << x << ", " << y;
      }
    }
  }
}

/// The results that a reader can tell by eye.
template <class T>
void check_exact_results(const up::Queue& q) {
  using Limits = std::numeric_limits<T>;
  const auto expect = [&](std::string_view name, const std::vector<T>& x, const std::vector<T>& want,
                          const std::vector<T>& y = {}) {
    EXPECT_TRUE(same(results_of<T>(q, name, {x, y.empty() ? x : y}), want)) << ", for " << name;
  };
  const auto each = [](int first, int last, auto f) {
    return tabulate(static_cast<std::size_t>(last - first) + 1,
                    [&](std::size_t i) { return static_cast<T>(f(first + static_cast<int>(i))); });
  };
  const auto itself = [](int n) { return n; };
  const auto power_of_two = [](int n) { return std::ldexp(T{1}, n); };

  constexpr int kLowest = Limits::min_exponent - Limits::digits;
  constexpr int kHighest = Limits::max_exponent - 1;
  expect("exp2", each(kLowest, kHighest, itself), each(kLowest, kHighest, power_of_two));
  expect("log2", each(kLowest, kHighest, power_of_two), each(kLowest, kHighest, itself));
  expect("log10", each(Limits::min_exponent10, Limits::max_exponent10, [](int n) { return std::pow(10.0L, n); }),
         each(Limits::min_exponent10, Limits::max_exponent10, itself));
  expect("cbrt", each(-256, 256, [](int n) { return n * n * n; }), each(-256, 256, itself));
  expect("cbrt", each(kLowest / 3, kHighest / 3, [&](int n) { return power_of_two(3 * n); }),
         each(kLowest / 3, kHighest / 3, power_of_two));
  const auto multiples = [&](T side) {
    return each(kLowest, kHighest - 2, [&](int n) { return std::ldexp(side, n); });
  };
  expect("hypot", multiples(3), multiples(5), multiples(-4));

  constexpr T kPi = std::numbers::pi_v<T>;
  expect("asin", {1, -1}, {kPi / 2, -kPi / 2});
  expect("acos", {1, -1}, {0, kPi});
  expect("atan", {1}, {kPi / 4});
}

template <class T>
void check_functions(const up::Queue& q) {
  check_errors(q, accuracy::random_arguments<T>(10'001, 1, Pairing::power));
  check_errors(q, accuracy::random_arguments<T>(5001, 2, Pairing::alike));
  check_errors(q, edges<T>());
  check_special_values<T>(q);
  check_exact_results<T>(q);
}

DEVICE_TEST(Maths, Float) {
  NEEDS_EXACT(q);
  check_functions<float>(q);
}

DEVICE_TEST(Maths, Double) {
  NEEDS_EXACT(q);
  NEEDS_DOUBLE(q);
  check_functions<double>(q);
}

DEVICE_TEST(Maths, APowerThatAFloatCanHoldIsExact) {
  NEEDS_EXACT(q);
  Arguments<float> arguments;
  std::vector<float> want;
  for (I64 base = -4096; base <= 4096; ++base) {
    for (I64 n = 1, power = base; n <= 24 && std::abs(power) <= 1 << 24; ++n, power *= base) {
      arguments.x.push_back(static_cast<float>(base));
      arguments.y.push_back(static_cast<float>(n));
      want.push_back(static_cast<float>(power));
    }
  }
  EXPECT_TRUE(same(results_of(q, "pow", arguments), want));
}

DEVICE_TEST(Maths, ArraysScalarsAndOperatorsTakeThem) {
  NEEDS_EXACT(q);
  static_assert(std::is_same_v<decltype(up::exp(1)), double>);
  static_assert(std::is_same_v<decltype(up::pow(up::Value<I8>{}, 2)), up::Value<double>>);
  static_assert(std::is_same_v<decltype(up::pow(up::Value<float>{}, 0.5)), up::Value<float>>);
  EXPECT_EQ(up::pow(10, 15), 1e15);

  const auto x = q.upload({0.25F, 3.0F, 1e9F});
  const auto phases = [](auto a, auto b) { return up::sin(a) + b; };
  const auto total = up::reduce(q, up::log(x), phases);
  EXPECT_TRUE(same_value(up::evaluate(q, up::exp(total)).get(),
                         up::exp(phases(phases(up::log(0.25F), up::log(3.0F)), up::log(1e9F)))));
}

DEVICE_TEST(Maths, ClampIsAsInTheStandard) {
  NEEDS_EXACT(q);
  const std::vector<float> items = edge_values<float>();
  const Guarded<float> y(q, items.size());
  up::map(q, up::clamp(q.upload(items), 0, 2.5), y.buffer());
  const auto want = tabulate(items.size(), [&](std::size_t i) { return std::clamp(items[i], 0.0F, 2.5F); });
  EXPECT_TRUE(y.holds(want));
  EXPECT_TRUE(same(tabulate(items.size(), [&](std::size_t i) { return up::clamp(items[i], 0, 2.5F); }), want));

  const Guarded<I32> z(q, 3);
  up::map(q, up::clamp(q.upload<U32>({0, 5, UINT32_MAX}), -1, 9), z.buffer());
  EXPECT_TRUE(z.holds({0, 5, 9}));
  EXPECT_EQ(up::clamp(2, 3, 1), 1);
  EXPECT_EQ(up::clamp(2.0, 3, 1), 1);
}

}  // namespace
}  // namespace conformance
