// Sums of every type, in every form, at every boundary. These take each backend's most tuned path.

#include <functional>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

template <class T>
testing::AssertionResult sums_are_right(const up::Queue& q, Data data = Data::noise) {
  const Cases all = cases(all_forms(), boundary_sizes());
  const auto items = random_items<T>(longest(all), 1, data);
  return buffer_folds_to(q, all, items, prefixes(0, reference::inclusive_scan(items)), up::plus);
}

DEVICE_TEST(Sums, EightBits) {
  EXPECT_TRUE(sums_are_right<I8>(q));
  EXPECT_TRUE(sums_are_right<U8>(q));
}

DEVICE_TEST(Sums, SixteenBits) {
  EXPECT_TRUE(sums_are_right<I16>(q));
  EXPECT_TRUE(sums_are_right<U16>(q));
}

DEVICE_TEST(Sums, ThirtyTwoBits) {
  EXPECT_TRUE(sums_are_right<I32>(q));
  EXPECT_TRUE(sums_are_right<U32>(q));
}

DEVICE_TEST(Sums, SixtyFourBits) {
  EXPECT_TRUE(sums_are_right<I64>(q));
  EXPECT_TRUE(sums_are_right<U64>(q));
}

DEVICE_TEST(Sums, WholeFloats) { EXPECT_TRUE(sums_are_right<float>(q, Data::whole)); }

DEVICE_TEST(Sums, Floats) {
  NEEDS_EXACT(q);
  EXPECT_TRUE(sums_are_right<float>(q));
}

DEVICE_TEST(Sums, Doubles) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  EXPECT_TRUE(sums_are_right<double>(q));
}

DEVICE_TEST(Sums, InitIsUsedOnce) {
  const auto items = random_items<I32>(kManyTiles);
  const auto want = prefixes(100, reference::inclusive_scan(items, reference::plus, 100));
  EXPECT_TRUE(buffer_folds_to(q, cases(all_forms(), boundary_sizes(kManyTiles)), items, want, up::plus, 100));
  EXPECT_TRUE((buffer_folds_to<I32, I32>(q, {{Form::inclusive, 3}}, {1, 2, 3}, {100, 101, 103, 106}, up::plus, 100)));
}

DEVICE_TEST(Sums, InitIsFoldedInFirst) {
  NEEDS_EXACT(q);
  const auto items = random_items<float>(kManyTiles);
  const auto want = prefixes(1234.567F, reference::inclusive_scan(items, reference::plus, 1234.567F));
  EXPECT_TRUE(buffer_folds_to(q, cases(all_forms(), boundary_sizes(kManyTiles)), items, want, up::plus, 1234.567F));
}

DEVICE_TEST(Sums, NegativeZeroSurvives) {
  NEEDS_EXACT(q);
  for (const std::size_t zeros : Sizes{2, kManyTiles}) {
    std::vector items(zeros, -0.0F);
    items.push_back(1);
    EXPECT_TRUE(
        buffer_folds_to(q, cases(all_forms(), boundary_sizes(items.size())), items, prefixes(0.0F, items), up::plus));
  }
}

DEVICE_TEST(Sums, SubnormalsSurvive) {
  NEEDS_EXACT(q);
  const std::vector<float> items(kManyTiles, 0x1p-149F);
  const auto want = tabulate(kManyTiles + 1, [](std::size_t i) { return static_cast<float>(i) * 0x1p-149F; });
  EXPECT_TRUE(buffer_folds_to(q, cases(all_forms(), {3, kManyTiles}), items, want, up::plus));
}

DEVICE_TEST(Sums, DoNotDrift) {
  const auto x = q.upload(std::vector(1'000'000, 0.1F));
  EXPECT_NEAR(up::reduce(q, x).get(), 100'000, 0.1);
  up::inclusive_scan(q, x, x);
  EXPECT_NEAR(q.download(x).back(), 100'000, 0.1);
}

DEVICE_TEST(Sums, ALambdaOrStdPlusHasTheIdentity) {
  const Cases all = cases(two_forms(), some_sizes());
  const auto items = random_items<I32>(kManyTiles);
  const auto want = prefixes(0, reference::inclusive_scan(items));
  EXPECT_TRUE(buffer_folds_to(q, all, items, want, std::plus<>()));
  EXPECT_TRUE(buffer_folds_to(q, all, items, want, [](auto a, auto b) { return a + b; }));
}

}  // namespace
}  // namespace conformance
