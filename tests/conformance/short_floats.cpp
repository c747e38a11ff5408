// `half` and `bfloat16`: conversions, which are checked against a table of every value, and their use as items.

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/arithmetic.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

using up::bfloat16;
using up::half;

static_assert(sizeof(half) == 2 && std::is_trivially_copyable_v<half> && std::is_trivially_copyable_v<bfloat16>);
static_assert(std::numeric_limits<half>::lowest() == -65504 && std::numeric_limits<bfloat16>::epsilon() == 0x1p-7);

template <class T>
constexpr int kFractionBits = std::is_same_v<T, half> ? 10 : 7;

/// The values from 0 up, by their bits. The last is the power of two whose place infinity takes.
template <class T>
const std::vector<long double>& ladder() {
  constexpr std::size_t kUnit = 1 << kFractionBits<T>;
  static const auto kValues = tabulate(0x8000 - kUnit + 1, [](std::size_t bits) {
    const int field = static_cast<int>(bits / kUnit);
    return std::ldexp(static_cast<long double>(bits % kUnit + (field > 0 ? kUnit : 0)),
                      std::max(field, 1) - (std::is_same_v<T, half> ? 15 : 127) - kFractionBits<T>);
  });
  return kValues;
}

template <class T>
float value_of(std::size_t bits) {
  const std::size_t rung = bits & 0x7FFF;
  if (rung >= ladder<T>().size()) return NAN;
  const float magnitude = rung + 1 == ladder<T>().size() ? INFINITY : static_cast<float>(ladder<T>()[rung]);
  return bits >> 15 ? -magnitude : magnitude;
}

template <class T>
float nearest(long double x) {
  if (std::isnan(x)) return NAN;
  const auto& values = ladder<T>();
  auto rung = static_cast<std::size_t>(std::ranges::upper_bound(values, std::abs(x)) - values.begin()) - 1;
  if (rung + 1 < values.size()) {
    const long double tie = (values[rung] + values[rung + 1]) / 2;
    if (std::abs(x) > tie || (std::abs(x) == tie && rung % 2 == 1)) ++rung;
  }
  return value_of<T>(rung | (std::signbit(x) ? 0x8000 : 0));
}

template <class T>
std::vector<float> values_of(const std::vector<T>& items) {
  return tabulate(items.size(), [&](std::size_t i) { return value_of<T>(items[i].bits); });
}

template <class T>
std::vector<T> every_value() {
  return tabulate(0x10000, [](std::size_t bits) { return T::from_bits(static_cast<U16>(bits)); });
}

DEVICE_TEST(ShortFloats, EveryValueWidensExactly) {
  NEEDS_EXACT(q);
  const auto halves = every_value<half>();
  const auto brains = every_value<bfloat16>();
  const Guarded<float> from_half(q, halves.size());
  const Guarded<float> from_brain(q, halves.size());
  const Guarded<I16> bits(q, halves.size());
  const auto x = q.upload(halves);
  up::map(q, up::zip(x, up::bit_cast<bfloat16>(x), up::bit_cast<I16>(x)),
          up::zip(from_half.buffer(), from_brain.buffer(), bits.buffer()));
  EXPECT_TRUE(from_half.holds(values_of(halves)));
  EXPECT_TRUE(from_brain.holds(values_of(brains)));
  EXPECT_TRUE(bits.holds(tabulate(halves.size(), [](std::size_t i) { return static_cast<I16>(i); })));
  EXPECT_TRUE(same(converted<float>(halves), values_of(halves)));
  EXPECT_TRUE(same(converted<float>(brains), values_of(brains)));
}

/// Every value of either format and every tie between two, with its two neighbours, as far as a From can hold them.
template <class From>
std::vector<From> boundaries() {
  std::vector<From> all = edge_values<From>();
  const auto add = [&](long double exact) {
    const auto x = host_cast<From>(exact);
    if constexpr (std::is_floating_point_v<From>) {
      all.insert(all.end(), {std::nextafter(x, From{0}), x, std::nextafter(x, 2 * x)});
    } else if (x > std::numeric_limits<From>::lowest() && x < std::numeric_limits<From>::max() && x != 0) {
      all.insert(all.end(), {static_cast<From>(x - 1), x, static_cast<From>(x + 1)});
    }
  };
  for (const auto* values : {&ladder<half>(), &ladder<bfloat16>()}) {
    for (std::size_t i = 0; i + 1 < values->size(); ++i) {
      const long double tie = ((*values)[i] + (*values)[i + 1]) / 2;
      for (const long double x : {(*values)[i], -(*values)[i], tie, -tie}) add(x);
    }
  }
  return all;
}

template <class From>
void check_rounding(const up::Queue& q, const std::vector<From>& items = boundaries<From>()) {
  const auto x = q.upload(items);
  const auto halves = q.allocate<half>(items.size());
  const auto brains = q.allocate<bfloat16>(items.size());
  up::map(q, up::zip(x, x), up::zip(halves, brains));
  const auto check = [&]<class T>(const up::Buffer<T>& got) {
    const auto want = tabulate(items.size(), [&](std::size_t i) { return nearest<T>(+items[i]); });
    EXPECT_TRUE(same(values_of(q.download(got)), want));
    EXPECT_TRUE(same(values_of(converted<T>(items)), want)) << ", on the host";
  };
  check(halves);
  check(brains);
}

DEVICE_TEST(ShortFloats, FloatsRoundToNearestEven) {
  NEEDS_EXACT(q);
  check_rounding<float>(q);
  // Rounding these by a carry would leave an infinity or a zero.
  check_rounding<float>(q, {up::bit_cast<float>(0x7F800001), up::bit_cast<float>(-1)});
  check_rounding(q, every_value<half>());
}

DEVICE_TEST(ShortFloats, DoublesRoundOnce) {
  NEEDS_EXACT(q);
  NEEDS_DOUBLE(q);
  check_rounding<double>(q);
}

DEVICE_TEST(ShortFloats, WideIntegersRoundOnce) {
  check_rounding<I32>(q);
  check_rounding<I64>(q);
  check_rounding<U64>(q);
}

DEVICE_TEST(ShortFloats, ArithmeticIsInFloatAndAChoiceKeepsTheType) {
  NEEDS_EXACT(q);
  using Half = up::Value<half>;
  static_assert(std::is_same_v<decltype(Half{} + Half{}), up::Value<float>>);
  static_assert(std::is_same_v<decltype(Half{} * 0.5), up::Value<float>>);
  static_assert(std::is_same_v<decltype(up::exp(Half{})), up::Value<float>>);
  static_assert(std::is_same_v<decltype(up::max(Half{}, bfloat16{})), up::Value<float>>);
  static_assert(std::is_same_v<decltype(up::min(Half{}, half{})), Half>);
  static_assert(std::is_same_v<decltype(up::select(true, Half{}, Half{})), Half>);

  const auto items = every_value<half>();
  const auto v = values_of(items);
  const auto x = q.upload(items);
  const auto sums = q.allocate<float>(x.size());
  const auto chosen = q.allocate<half>(x.size());
  const auto whole = q.allocate<I8>(x.size());
  const half limit = -2.5;
  up::map(q, x, up::zip(sums, chosen, whole), [limit](auto h) {
    return std::tuple(h * h + limit, up::select(h == 0, up::constant<half(7)>, up::max(h, limit)), h);
  });
  const auto each = [&](auto f) { return tabulate(v.size(), [&](std::size_t i) { return f(v[i]); }); };
  EXPECT_TRUE(same(q.download(sums), each([](float f) { return f * f - 2.5F; })));
  EXPECT_TRUE(same(values_of(q.download(chosen)), each([](float f) { return f == 0 ? 7 : std::max(f, -2.5F); })));
  EXPECT_TRUE(same(q.download(whole), each(host_cast<I8, float>)));

  EXPECT_EQ(up::min(half(-0.0), half(0)).bits, 0x8000);
  EXPECT_EQ(up::cast<int>(limit), -2);
  EXPECT_EQ(up::cast<bfloat16>(limit).bits, 0xC020);
  EXPECT_EQ(up::exp(limit), up::exp(-2.5F));
  half total = 2048;
  EXPECT_EQ(total += 3, 2052);
}

DEVICE_TEST(ShortFloats, HalfAccumulatesInFloat) {
  for (const std::size_t ones : some_sizes()) {
    std::vector<half> items(ones + 1, 1);
    items.front() = 2048;
    ASSERT_EQ(up::reduce(q, q.upload(items)).get(), static_cast<float>(2048 + ones));
  }

  const auto x = q.upload<half>({2048, 1, 1});
  const up::Scalar<float> sum = up::reduce(q, x, up::plus, half(0.5));
  EXPECT_EQ(sum.get(), 2050.5F);
  static_assert(std::is_same_v<decltype(up::reduce(q, x, up::max, 0.0)), up::Scalar<double>>);

  const up::Scalar<half> rounded = up::evaluate(q, up::cast<half>(sum));
  EXPECT_EQ(rounded.get(), 2050);
  up::inclusive_scan(q, x, x, up::plus, rounded);
  EXPECT_TRUE(same(values_of(q.download(x)), {4096, 4100, 4100}));
}

DEVICE_TEST(ShortFloats, AScanOfTuplesMatchesTheReference) {
  NEEDS_EXACT(q);
  const auto halves = converted<half>(random_items<float>(kManyTiles, 1));
  const auto brains = converted<bfloat16>(random_items<float>(kManyTiles, 2));
  const auto x = q.upload(halves);
  const auto y = q.upload(brains);
  up::exclusive_scan(q, up::zip(x, y), up::zip(x, y));
  const auto want = reference::exclusive_scan(zipped(halves, brains));
  EXPECT_TRUE(same(values_of(q.download(x)), values_of(converted<half>(column<0>(want)))));
  EXPECT_TRUE(same(values_of(q.download(y)), values_of(converted<bfloat16>(column<1>(want)))));
}

DEVICE_TEST(ShortFloats, ArgmaxComparesNumbersAndGivesAHalf) {
  EXPECT_EQ(up::argmax(q, q.upload<half>({-8, 1.5, -0.5, 1.5})).get(), up::make<up::Indexed<half>>(1.5, 1));
}

DEVICE_TEST(ShortFloats, KeysCompareAsNumbers) {
  const auto keys = q.upload<half>({0.0F, -0.0F, NAN, NAN, 3, 3});
  const auto counts = q.allocate<I32>(4);
  const auto run_keys = q.allocate<half>(4);
  EXPECT_EQ(up::reduce(q, up::by_key(q.upload({1, 1, 1, 1, 1, 1}), keys, run_keys), counts).get(), 4U);
  EXPECT_TRUE(same(q.download(counts), {2, 1, 1, 2}));
  EXPECT_EQ(q.download(run_keys).back(), 3);
}

}  // namespace
}  // namespace conformance
