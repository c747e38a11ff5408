// exp, log and the other functions that are written in the traced language.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>
#include <type_traits>

#include "accuracy/cases.hpp"
#include "support/arithmetic.hpp"

namespace conformance {
namespace {

using accuracy::Arguments;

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

/// The error is under 2 ulp, and the bits are those of the host-number form.
template <class T>
void check_errors(const up::Queue& q, const Arguments<T>& arguments) {
  const auto results = results_of(q, arguments);
  const auto& x = arguments.x;
  const auto& y = arguments.y;
  for (std::size_t f = 0; f < results.size(); ++f) {
    const auto& function = accuracy::functions<T>()[f];
    SCOPED_TRACE(function.name);
    EXPECT_TRUE(same(results[f], tabulate(x.size(), [&](std::size_t i) { return function.host(x[i], y[i]); })));
    for (std::size_t i = 0; i < x.size(); ++i) {
      ASSERT_LT(accuracy::error_in_ulps(results[f][i], function.reference(x[i], y[i])), 2)
          << "at " << x[i] << ", " << y[i];
    }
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
      if (is_special(x) || is_special(want) || (function.name == "pow" && (is_special(y) || std::abs(x) == 1))) {
        EXPECT_TRUE(same_value(results[f][i], want)) << ", for " << function.name << " at " << x << ", " << y;
      }
    }
  }
}

template <class T>
void check_functions(const up::Queue& q) {
  check_errors(q, accuracy::random_arguments<T>(30'001, 1));
  check_errors(q, edges<T>());
  check_special_values<T>(q);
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
  const auto& functions = accuracy::functions<float>();
  const auto pow = std::ranges::find(functions, "pow", &accuracy::Function<float>::name) - functions.begin();
  EXPECT_TRUE(same(results_of(q, arguments)[static_cast<std::size_t>(pow)], want));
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

}  // namespace
}  // namespace conformance
