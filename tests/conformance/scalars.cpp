// Results that stay on the device.

#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Scalars, WorkInExpressionsAndLambdas) {
  const auto x = q.upload({1, 2, 3, 4});
  const auto total = up::reduce(q, x);
  const Guarded<I32> y(q, 4);
  up::map(q, 100 * x / total, y.buffer());
  EXPECT_TRUE(y.holds({10, 20, 30, 40}));
  up::map(q, x, y.buffer(), [&](auto v) { return v - total * 2 + x[total - 7]; });
  EXPECT_TRUE(y.holds({-15, -14, -13, -12}));
  up::inclusive_scan(q, x + total, y.buffer(), [&](auto a, auto b) { return (a + b) % total; });
  EXPECT_TRUE(y.holds({11, 3, 6, 0}));
}

DEVICE_TEST(Scalars, NormaliseInPlace) {
  NEEDS_EXACT(q);
  const auto items = random_items<float>(kManyTiles);
  const float total = reference::reduce(items);
  const auto x = Guarded<float>::copy_of(q, items);
  up::map(q, x.buffer() / up::reduce(q, x.buffer()), x.buffer());
  EXPECT_TRUE(x.holds(tabulate(kManyTiles, [&](std::size_t i) { return items[i] / total; })));
}

DEVICE_TEST(Scalars, WorkAsInit) {
  const auto items = random_items<U32>(kManyTiles);
  const auto seven = up::reduce(q, q.upload({3U, 4U}));
  EXPECT_TRUE(buffer_folds_to(q, cases(all_forms(), some_sizes()), items,
                              prefixes(15, reference::inclusive_scan(items, kMix, 15U)), kMix,
                              up::cast<U32>(2 * seven + 1)));
}

DEVICE_TEST(Scalars, ChainWithoutWaiting) {
  const auto x = q.upload({1U, 2U});
  auto total = up::reduce(q, x);
  for (int i = 0; i < 500; ++i) total = up::reduce(q, x, up::plus, total);
  EXPECT_EQ(total.get(), 3U * 501);
}

DEVICE_TEST(Scalars, AreImmutable) {
  const auto x = q.upload({0U, 1U});
  std::vector<up::Scalar<U64>> totals;
  for (int i = 0; i < 3000; ++i) {
    totals.push_back(up::reduce(q, x));
    std::ignore = up::reduce(q, x);  // its memory is free for the next
    up::map(q, x + 1U, x);
  }
  EXPECT_TRUE(same(tabulate(totals.size(), [&](std::size_t i) { return totals[i].get(); }),
                   tabulate(totals.size(), [](std::size_t i) { return static_cast<U64>(2 * i + 1); })));
}

DEVICE_TEST(Scalars, EvaluateArithmetic) {
  const auto x = q.upload({1.0F, 3.0F});
  const auto total = up::reduce(q, x);
  const up::Scalar<float> excess = up::evaluate(q, total * total - 6);
  EXPECT_EQ(excess.get(), 10.0F);
  EXPECT_TRUE(up::evaluate(q, std::tuple(excess > total, up::cast<I8>(-total), U64{5})).get() ==
              std::tuple(true, I8{-4}, U64{5}));
  EXPECT_EQ(up::evaluate(q, -7).get(), -7);
}

DEVICE_TEST(Scalars, HoldTuples) {
  const auto x = q.upload({5, -3, 9});
  const auto widen = [](auto a, auto b) {
    return std::tuple(up::min(std::get<0>(a), std::get<0>(b)), up::max(std::get<1>(a), std::get<1>(b)));
  };
  const auto bounds = up::reduce(q, up::zip(x, x), widen);
  EXPECT_TRUE(bounds.get() == std::tuple(-3, 9));
  EXPECT_TRUE(up::reduce(q, up::zip(x + 2, x + 2), widen, bounds).get() == std::tuple(-3, 11));

  const Guarded<I32> y(q, 3);
  up::map(q, x, y.buffer(), [&](auto v) {
    auto [low, high] = bounds.value();
    return 120 * (v - low) / (high - low);
  });
  EXPECT_TRUE(y.holds({80, 0, 120}));
}

DEVICE_TEST(Scalars, OutliveTheirQueueAndInput) {
  const auto total = [&] {
    const up::Queue brief(q.device());
    return up::reduce(brief, brief.upload(std::vector(kManyTiles, 1U)));
  }();
  EXPECT_EQ(total.get(), kManyTiles);
}

DEVICE_TEST(Scalars, ThatHoldNothingAreRefused) {
  const up::Scalar<I32> nothing;
  const Guarded<I32> y(q, 1);
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"Scalar"}, [&] { std::ignore = nothing.get(); }));
  EXPECT_TRUE(
      fails_with(up::Errc::invalid_argument, {"Scalar"}, [&] { up::map(q, q.upload({1}) + nothing, y.buffer()); }));
  EXPECT_TRUE(y.is_untouched());
}

DEVICE_TEST(Scalars, AnEnumeratorIsAHostNumber) {
  enum Sign : std::int8_t { negative = -1, zero, positive };
  static_assert(std::is_same_v<decltype(up::Value<U8>{} + zero), up::Value<int>>);
  const auto x = q.upload({-5, 0, 7});
  const Guarded<I32> y(q, 3);
  up::map(q, x, y.buffer(), [](auto v) { return up::select(v < zero, negative, positive) * (v != zero); });
  EXPECT_TRUE(y.holds({-1, 0, 1}));
  up::inclusive_scan(q, x >= zero, y.buffer(), up::plus, positive);
  EXPECT_TRUE(y.holds({1, 2, 3}));
  up::fill(q, y.buffer(), negative);
  EXPECT_TRUE(y.holds({-1, -1, -1}));
  EXPECT_EQ(up::max(negative, positive), 1);
}

}  // namespace
}  // namespace conformance
