// The type in which a reduce or scan works.

#include <algorithm>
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
    EXPECT_TRUE(narrow.holds(tabulate(sums.size(), [&](std::size_t i) { return static_cast<U8>(sums[i]); })));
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

DEVICE_TEST(Accumulators, KeepTheirKind) {
  const Cases three = {{Form::inclusive, 3}};
  EXPECT_TRUE((buffer_folds_to<float, I32>(q, three, {0.5F, 0.75F, 0.75F}, {0, 0, 1, 2}, up::plus)));
  EXPECT_TRUE((buffer_folds_to<I32, float>(q, three, {1 << 25, 1, -(1 << 25)}, {0, 0x1p25F, 0x1p25F, 1}, up::plus)));
}

DEVICE_TEST(Accumulators, WidenToAWiderInit) {
  const auto x = q.upload({std::numeric_limits<I32>::max(), 1});
  EXPECT_EQ(get<I32>(up::reduce(q, x)), std::numeric_limits<I32>::lowest());
  EXPECT_EQ(get<I64>(up::reduce(q, x, up::plus, I64{0})), I64{1} << 31);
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
    ASSERT_EQ(get<U32>(up::reduce(q, x.slice(0, n) > 0, [](auto a, auto b) { return a + b; })), count) << n;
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
