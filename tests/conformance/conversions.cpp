// Conversions from every type to every other, on edge values.

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "support/arithmetic.hpp"

namespace conformance {
namespace {

/// The edge values, and enough others to fill several vectors.
template <class T>
std::vector<T> samples() {
  std::vector<T> items = random_items<T>(1001);
  const std::vector<T> edges = edge_values<T>();
  std::copy(edges.begin(), edges.end(), items.begin());
  return items;
}

template <class To, class From>
void expect_converted(const Guarded<To>& out, const std::vector<From>& items) {
  EXPECT_TRUE(out.holds(tabulate(items.size(), [&](std::size_t i) { return host_cast<To, From>(items[i]); })))
      << ", in " << __PRETTY_FUNCTION__;
}

/// One kernel writes each item to a buffer of each type.
template <class From, class... To>
void check_conversions(const up::Queue& q) {
  const std::vector<From> items = samples<From>();
  [&](const Guarded<To>&... outputs) {
    up::map(q, q.upload(items), up::zip(outputs.buffer()...), [](auto v) { return std::tuple(up::cast<To>(v)...); });
    (expect_converted(outputs, items), ...);
  }(Guarded<To>(q, items.size())...);
}

template <class... From>
void check_to_integers(const up::Queue& q) {
  (check_conversions<From, bool, I8, U8, I16, U16, I32, U32, I64, U64>(q), ...);
}

/// One kernel reads a buffer of each type, and writes each to a buffer of its own.
template <class To, class... From, std::size_t... I>
void check_conversions_to(const up::Queue& q, std::index_sequence<I...>) {
  const std::vector<Guarded<To>> outputs = {Guarded<To>(q, samples<From>().size())...};
  up::map(q, up::zip(q.upload(samples<From>())...), up::zip(outputs[I].buffer()...));
  (expect_converted(outputs[I], samples<From>()), ...);
}

template <class To>
void check_from_integers(const up::Queue& q) {
  check_conversions_to<To, bool, I8, U8, I16, U16, I32, U32, I64, U64>(q, std::make_index_sequence<9>());
}

DEVICE_TEST(Conversions, IntegersWrap) { check_to_integers<bool, I8, U8, I16, U16, I32, U32, I64, U64>(q); }

template <class T>
void check_narrowed_negation(const up::Queue& q) {
  const std::vector<float> items = {-1e9F, -32768, -128, -1, 0, 127, 32767, 1e9F};
  const Guarded<I64> y(q, items.size());
  up::map(q, q.upload(items), y.buffer(), [](auto v) { return up::cast<T>(-up::cast<T>(v)); });
  EXPECT_TRUE(y.holds(
      tabulate(items.size(), [&](std::size_t i) { return I64{static_cast<T>(-host_cast<T, float>(items[i]))}; })));
}

DEVICE_TEST(Conversions, ANarrowedNegationWrapsBeforeItWidens) {
  check_narrowed_negation<I8>(q);
  check_narrowed_negation<I16>(q);
  check_narrowed_negation<U16>(q);
}

DEVICE_TEST(Conversions, FloatToIntegersSaturates) {
  NEEDS_EXACT(q);
  check_to_integers<float>(q);
}

DEVICE_TEST(Conversions, DoubleToIntegersSaturates) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  check_to_integers<double>(q);
}

DEVICE_TEST(Conversions, IntegersToFloatRoundToNearest) {
  NEEDS_EXACT(q);
  check_from_integers<float>(q);
}

DEVICE_TEST(Conversions, IntegersToDoubleRoundToNearest) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  check_from_integers<double>(q);
}

/// At and beside each kind of tie, where rounding twice would show.
template <class To>
void check_wide_ties(const up::Queue& q) {
  constexpr int kDigits = std::numeric_limits<To>::digits;
  std::vector<U64> items;
  for (int top = kDigits; top < 64; ++top) {
    for (const U64 halves : {1U, 3U}) {
      const U64 tie = (U64{1} << top) + (halves << (top - kDigits));
      items.insert(items.end(), {tie - 1, tie, tie + 1, 1 - tie, 0 - tie, ~tie});
    }
  }
  const Guarded<To> plain(q, items.size());
  const Guarded<To> with_sign(q, items.size());
  up::map(q, q.upload(items), up::zip(plain.buffer(), with_sign.buffer()),
          [](auto v) { return std::tuple(up::cast<To>(v), up::cast<To>(up::cast<I64>(v))); });
  expect_converted(plain, items);
  expect_converted(with_sign, std::vector<I64>(items.begin(), items.end()));
}

DEVICE_TEST(Conversions, WideIntegersRoundOnce) {
  NEEDS_EXACT(q);
  check_wide_ties<float>(q);
  NEEDS_DOUBLE(q);
  check_wide_ties<double>(q);
}

DEVICE_TEST(Conversions, BetweenFloatAndDouble) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  check_conversions<float, double>(q);
  check_conversions<double, float>(q);
}

DEVICE_TEST(Conversions, OutputsAndStoresConvertLikeCast) {
  const auto x = q.upload({-1.5F, 2.75F, 300.0F, NAN});
  const Guarded<U8> written(q, 4);
  const Guarded<I8> stored(q, 4);
  up::map(q, up::zip(up::iota(4), x), written.buffer(), [&](auto i, auto v) {
    up::store(stored.buffer(), i, v);
    return v;
  });
  EXPECT_TRUE(written.holds({0, 2, 255, 0}));
  EXPECT_TRUE(stored.holds({-1, 2, 127, 0}));
}

}  // namespace
}  // namespace conformance
