// The type in which a reduce or scan works.

#include <algorithm>
#include <functional>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

/// Compiles only if the Scalar holds a T.
template <class T>
T get(const std::type_identity_t<up::Scalar<T>>& scalar) {
  return scalar.get();
}

DEVICE_TEST(Accumulators, ALiteralInitNarrowsNothing) {
  constexpr I64 kLarge = I64{1} << 32;
  EXPECT_TRUE((buffer_folds_to<I64, I64>(q, {{Form::exclusive, 2}}, {kLarge, 1}, {0, kLarge}, up::plus, 0)));
  const auto items = random_items<I64>(kManyTiles);
  EXPECT_TRUE(buffer_folds_to(q, cases({Form::exclusive}, boundary_sizes(kManyTiles)), items,
                              prefixes(0, reference::inclusive_scan(items)), up::plus, 0));
  EXPECT_EQ(get<float>(up::reduce(q, q.upload({0.25F, 0.5F}), up::plus, 0)), 0.75F);
}

DEVICE_TEST(Accumulators, WidenToTheOutput) {
  const auto items = random_items<U8>(kManyTiles);
  const Cases all = cases(all_forms(), boundary_sizes(kManyTiles));
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(0, reference::inclusive_scan<U32>(items)), up::plus));
  EXPECT_TRUE((buffer_folds_to<U8, U32>(q, {{Form::inclusive, 2}}, {200, 100}, {0, 200, 300}, up::plus)));

  const auto flags = random_items<bool>(kManyTiles);
  EXPECT_TRUE(buffer_folds_to(q, cases(two_forms(), some_sizes()), flags,
                              prefixes(0, reference::inclusive_scan<I64>(flags)), up::plus));
}

DEVICE_TEST(Accumulators, WidenFieldByField) {
  const auto check = [&](const std::vector<U8>& items, const std::vector<U32>& sums) {
    const auto x = q.upload(items);
    const Guarded<U32> wide(q, items.size());
    const Guarded<U8> narrow(q, items.size());
    up::inclusive_scan(q, up::zip(x, x), up::zip(wide.buffer(), narrow.buffer()));
    EXPECT_TRUE(wide.holds(sums));
    EXPECT_TRUE(narrow.holds(converted<U8>(sums)));
  };
  check({200, 100}, {200, 300});
  for (const std::size_t n : boundary_sizes(kManyTiles)) {
    const auto items = random_items<U8>(n);
    check(items, reference::inclusive_scan<U32>(items));
  }
}

DEVICE_TEST(Accumulators, NeverNarrowToTheOutput) {
  // 256 is the maximum, though 0 as a byte.
  EXPECT_TRUE((buffer_folds_to<I32, U8>(q, {{Form::inclusive, 3}}, {7, 256, 9}, {0, 7, 0, 0}, up::max)));
}

DEVICE_TEST(Accumulators, KeepTheirSign) {
  for (const std::size_t negatives : boundary_sizes(kManyTiles)) {
    std::vector items(negatives, -5);
    items.push_back(3);
    ASSERT_EQ(get<I64>(up::reduce(q, q.upload(items), up::max, std::size_t{0})), 3) << negatives;
  }
  EXPECT_TRUE((buffer_folds_to<I8, U32>(q, {{Form::inclusive, 2}}, {-5, 3}, {0, 0U - 5, 3}, up::max)));
}

DEVICE_TEST(Accumulators, FloatsStayFloatsForAnIntegerOutput) {
  EXPECT_TRUE((buffer_folds_to<float, I32>(q, {{Form::inclusive, 3}}, {0.5F, 0.75F, 0.75F}, {0, 0, 1, 2}, up::plus)));
}

DEVICE_TEST(Accumulators, IntegersSumIntoFloatsExactly) {
  const Cases three = {{Form::inclusive, 3}};
  EXPECT_TRUE((buffer_folds_to<I32, float>(q, three, {1 << 25, 1, -(1 << 25)}, {0, 0x1p25F, 0x1p25F, 1}, up::plus)));
  EXPECT_TRUE((buffer_folds_to<I32, float>(q, three, {1 << 30, 1 << 30, 0}, {0, 0x1p30F, 0x1p31F, 0x1p31F}, up::plus)));
  EXPECT_TRUE((buffer_folds_to<I32, float>(q, three, {1, 3, 4}, {0, 1, 2, 6}, up::bit_xor)));
}

DEVICE_TEST(Accumulators, AFloatingOutputOrInitMakesThemFloating) {
  NEEDS_DOUBLE(q);
  const auto large = q.upload({1'500'000'000, 1'500'000'000});
  const Guarded<double> two(q, 2);
  up::inclusive_scan(q, large, two.buffer());
  EXPECT_TRUE(two.holds({1.5e9, 3e9}));
  const int weight = 1;
  up::inclusive_scan(q, large, two.buffer(), [weight](auto a, auto b) { return a + weight * b; });
  EXPECT_TRUE(two.holds({1.5e9, 3e9}));
  EXPECT_EQ(get<double>(up::reduce(q, large, up::plus, 0.5)), 3e9 + 0.5);

  const auto product = q.allocate<double>(1);
  up::reduce(q, up::iota<I32>(25) + 1, product, up::times);
  EXPECT_DOUBLE_EQ(q.download(product)[0], 1.5511210043330986e25);
  // NOLINTNEXTLINE(modernize-use-transparent-functors)
  EXPECT_DOUBLE_EQ(get<double>(up::reduce(q, up::iota<I32>(25) + 1, std::multiplies<double>())), 1.5511210043330986e25);
}

DEVICE_TEST(Accumulators, AWiderInitCountsBesideAnOutput) {
  NEEDS_DOUBLE(q);
  const auto x = q.upload({1e8F, 1.0F, -1e8F, 1.0F});
  const Guarded<float> total(q, 1);
  up::reduce(q, x, total.buffer(), up::plus, 0.0);
  EXPECT_TRUE(total.holds({2}));
  EXPECT_EQ(get<double>(up::reduce(q, x, up::plus, 0.0)), 2);
}

template <class T>
void check_wide_sums(const up::Queue& q) {
  using Wide = std::conditional_t<std::is_signed_v<T>, I64, U64>;
  for (const auto& items : {random_items<T>(kManyTiles), std::vector(kManyTiles, std::numeric_limits<T>::max()),
                            std::vector(kManyTiles, std::numeric_limits<T>::lowest())}) {
    const auto x = q.upload(items);
    for (const std::size_t n : {0UL, 1UL, 67UL, 1000UL, 32'767UL, 65'537UL, kManyTiles - 3}) {
      Wide sum = 7;
      for (std::size_t i = 3; i < 3 + n; ++i) sum += items[i];
      ASSERT_EQ(get<Wide>(up::reduce(q, x.slice(3, n), up::plus, 7)), sum) << n;
    }
  }
}

DEVICE_TEST(Sums, OfNarrowIntegersHave64Bits) {
  check_wide_sums<bool>(q);
  check_wide_sums<I8>(q);
  check_wide_sums<U8>(q);
  check_wide_sums<I16>(q);
  check_wide_sums<U16>(q);
  check_wide_sums<I32>(q);
  check_wide_sums<U32>(q);
}

DEVICE_TEST(Sums, IgnoreAnInputThatIsNotUsed) {
  const auto x = q.upload(tabulate(100'000, [](std::size_t i) { return static_cast<I32>(i); }));
  const auto first = up::transform(up::zip(x, q.allocate<I64>(x.size())), [](auto a, auto /*b*/) { return a; });
  EXPECT_EQ(up::reduce(q, first).get(), 4'999'950'000);
  const Guarded<I64> halves(q, 2);
  up::reduce(q, up::rows(first, 50'000), halves.buffer());
  EXPECT_TRUE(halves.holds({1'249'975'000, 3'749'975'000}));
}

DEVICE_TEST(Accumulators, UnsignedItemsMayStartBelowZeroInASignedOutput) {
  const auto x = q.upload<U8>({0, 7, 9});
  const Guarded<I32> y(q, 3);
  up::inclusive_scan(q, x > 0, y.buffer(), up::plus, -1);
  EXPECT_TRUE(y.holds({-1, 0, 1}));
  up::exclusive_scan(q, x, y.buffer(), up::max, -1);
  EXPECT_TRUE(y.holds({-1, 0, 7}));
  const Guarded<float> total(q, 1);
  up::reduce(q, up::cast<U32>(x), total.buffer(), up::plus, up::reduce(q, q.upload({-20})));
  EXPECT_TRUE(total.holds({-4}));
}

DEVICE_TEST(Accumulators, AScalarInitThatWouldWrapIsAnError) {
  const auto x = q.upload({7U, 3U});
  const auto scalar = [&](auto number) { return up::reduce(q, q.upload({number}), up::max); };
  EXPECT_EQ(get<U32>(up::reduce(q, x, up::max, scalar(9))), 9U);
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"reduce", "init -1,", "unsigned"},
                         [&] { std::ignore = up::reduce(q, x, up::max, scalar(-1)).get(); }));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"exclusive_scan", "init 4000000000,"}, [&] {
    const auto y = q.allocate<I32>(2);
    up::exclusive_scan(q, up::by_key(up::cast<I32>(x), x), y, up::min, scalar(4'000'000'000U));
    q.finish();
  }));
}

DEVICE_TEST(Accumulators, SumsAndProductsDoNotWrap) {
  const auto x = q.upload({4'000'000'000U, 4'000'000'000U});
  EXPECT_EQ(get<U64>(up::reduce(q, x)), 8'000'000'000U);
  EXPECT_EQ(get<U64>(up::reduce(q, x, up::times)), 16'000'000'000'000'000'000U);
  EXPECT_EQ(get<U64>(up::reduce(q, x, std::plus<>())), 8'000'000'000U);
  EXPECT_EQ(get<U64>(up::reduce(q, x, [&](auto a, auto b) { return b + a; })), 8'000'000'000U);
  const auto bytes = q.upload(std::vector<U8>(100'000, 255));
  EXPECT_EQ(get<I64>(up::reduce(q, bytes * bytes)), 6'502'500'000);
}

DEVICE_TEST(Accumulators, EachFieldOfATupleWidens) {
  const auto x = q.upload({1, 2, 3});
  const auto bytes = q.upload<U8>({200, 200, 0});
  EXPECT_EQ((get<std::tuple<I64, U64>>(up::reduce(q, up::zip(x, x > 0)))), std::tuple(6, 3U));
  EXPECT_EQ((get<std::tuple<std::tuple<U64, I64>, U64>>(up::reduce(q, up::zip(up::zip(bytes, x), bytes)))),
            std::tuple(std::tuple(400U, 6), 400U));
  const auto sum_and_max = [](auto a, auto b) {
    return std::tuple(std::get<0>(a) + std::get<0>(b), up::max(std::get<1>(a), std::get<1>(b)));
  };
  EXPECT_EQ((get<std::tuple<U64, U8>>(up::reduce(q, up::zip(bytes, bytes), sum_and_max))), std::tuple(400U, U8{200}));
  const auto two = bytes.slice(0, 2);
  EXPECT_EQ((get<std::tuple<U32, U32>>(up::reduce(q, up::zip(two, two), kAffine))), std::tuple(40'000U, 40'200U));
}

DEVICE_TEST(Accumulators, AnOperatorThatCountsOnItsWidthKeepsIt) {
  const auto x = q.upload({4'000'000'000U, 4'000'000'000U});
  EXPECT_EQ(get<U32>(up::reduce(q, x, kMix)), kMix(4'000'000'000U, 4'000'000'000U));
  EXPECT_EQ(get<U32>(up::reduce(q, x, [](up::Value<U32> a, up::Value<U32> b) { return a + b; })), 3'705'032'704U);
  EXPECT_EQ(get<U32>(up::reduce(q, x, [](auto a, auto b) { return up::cast<U32>(a + b); })), 3'705'032'704U);
}

DEVICE_TEST(Accumulators, SegmentsAndShardsWidenToo) {
  const auto x = q.upload(std::vector(4, 4'000'000'000U));
  const auto totals_of = [&](const auto& segments) {
    const auto totals = q.allocate<U64>(2);
    up::reduce(q, segments, up::sink([&](auto i, auto total) { up::store(totals, i, total); }));
    return q.download(totals);
  };
  const std::vector<U64> twice(2, 8'000'000'000U);
  EXPECT_EQ(totals_of(up::rows(x, 2)), twice);
  EXPECT_EQ(totals_of(up::columns(x, 2)), twice);
  EXPECT_EQ(totals_of(up::by_offsets(x, q.upload({0, 2, 4}))), twice);
  EXPECT_EQ(totals_of(up::by_key(x, up::iota(4) / 2)), twice);
  EXPECT_EQ(get<U64>(up::sharded::reduce({q, q}, std::vector{x.slice(0, 1), x})), 20'000'000'000U);
}

DEVICE_TEST(Accumulators, ACarrySetsTheWidth) {
  const auto x = q.upload({4'000'000'000U});
  const auto twice = [&](const auto& carry) {
    std::ignore = up::reduce(q, x, up::plus, carry);
    return up::reduce(q, x, up::plus, carry);
  };
  EXPECT_EQ(get<U32>(twice(up::Carry<U32>())), 3'705'032'704U);
  EXPECT_EQ(get<I64>(twice(up::Carry<I64>(-1))), 7'999'999'999);
}

DEVICE_TEST(Accumulators, StandardFunctionsWithATypeWork) {
  // NOLINTBEGIN(modernize-use-transparent-functors)
  const auto x = q.upload({1'500'000'000, 1'500'000'001});
  EXPECT_EQ(get<I64>(up::reduce(q, x, std::plus<int>())), 3'000'000'001);
  EXPECT_EQ(get<I64>(up::reduce(q, x, std::bit_xor<I64>())), 1);
  EXPECT_EQ(get<I32>(up::reduce(q, x.slice(0, 1), std::logical_and<bool>())), 1);
  const Guarded<I32> y(q, 2);
  up::exclusive_scan(q, x, y.buffer(), std::multiplies<int>());
  EXPECT_TRUE(y.holds({1, 1'500'000'000}));
  up::map(q, up::zip(x, up::reverse(x)), y.buffer(), std::minus<int>());
  EXPECT_TRUE(y.holds({-1, 1}));
  up::map(q, q.upload({0.5F, 2.5F}), y.buffer(), std::negate<int>());
  EXPECT_TRUE(y.holds({0, -2}));
  // NOLINTEND(modernize-use-transparent-functors)
}

DEVICE_TEST(Accumulators, FloatsWidenToDouble) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  const auto items = random_items<float>(kManyTiles);
  EXPECT_TRUE(buffer_folds_to(q, cases({Form::inclusive}, some_sizes()), items,
                              prefixes(0, reference::inclusive_scan<double>(items)), up::plus));
  EXPECT_TRUE(same_value(get<double>(up::reduce(q, q.upload(items), up::plus, 0.1)),
                         reference::reduce<double>(items, reference::plus, 0.1)));
}

DEVICE_TEST(Accumulators, ALoneNarrowItemWidens) {
  EXPECT_EQ(get<U64>(up::reduce(q, q.upload(std::vector<U16>(kManyTiles, 65'535)))), 65'535 * kManyTiles);
  EXPECT_EQ(get<I64>(up::reduce(q, q.upload(std::vector<I8>(7, -128)), up::times)), -(I64{1} << 49));
  EXPECT_EQ(get<U8>(up::reduce(q, q.upload({U8{3}, U8{200}}), up::max)), 200);
}

DEVICE_TEST(Accumulators, ComparisonsAreCounted) {
  const auto items = random_items<I32>(kManyTiles);
  const auto x = q.upload(items);
  for (const std::size_t n : boundary_sizes(kManyTiles)) {
    const auto count = static_cast<U64>(std::count_if(items.data(), items.data() + n, [](I32 v) { return v > 0; }));
    ASSERT_EQ(get<U64>(up::reduce(q, x.slice(0, n) > 0)), count) << n;
    ASSERT_EQ(get<U64>(up::reduce(q, x.slice(0, n) > 0, [](auto a, auto b) { return a + b; })), count) << n;
  }
  EXPECT_TRUE(get<bool>(up::reduce(q, x > 0, up::logical_or)));
}

DEVICE_TEST(Accumulators, AnInitThatDoesNotFitIsRefused) {
  const auto x = q.upload({U8{1}, U8{2}});
  const Guarded<U8> y(q, 2);
  const auto scan_from = [&](int init) { up::inclusive_scan(q, x, y.buffer(), up::plus, init); };
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"inclusive_scan", "init", "256"}, [&] { scan_from(256); }));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"inclusive_scan", "init", "-1"}, [&] { scan_from(-1); }));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"reduce", "init"},
                         [&] { std::ignore = up::reduce(q, q.upload({-5, 3}), up::max, ~std::size_t{0}); }));
  EXPECT_TRUE(y.is_untouched());
  scan_from(255);
  EXPECT_TRUE(y.holds({0, 2}));
}

}  // namespace
}  // namespace conformance
