// The built-in operators other than `plus`, and their identities.

#include <cmath>
#include <functional>
#include <limits>
#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

template <class T, class Op, class HostOp>
testing::AssertionResult agree(const up::Queue& q, Op op, HostOp host_op, Data data, T identity) {
  const auto items = random_items<T>(kManyTiles, 1, data);
  return buffer_folds_to(q, cases(two_forms(), boundary_sizes(kManyTiles)), items,
                         prefixes(identity, reference::inclusive_scan(items, host_op)), op);
}

template <class T>
void check_ordering_and_product(const up::Queue& q) {
  using Limits = std::numeric_limits<T>;
  const T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T lowest = Limits::has_infinity ? static_cast<T>(-highest) : Limits::lowest();
  EXPECT_TRUE(agree<T>(q, up::min, reference::min, Data::falling, highest));
  EXPECT_TRUE(agree<T>(q, up::max, reference::max, Data::rising, lowest));
  EXPECT_TRUE(agree<T>(q, up::times, reference::times, Data::factors, 1));
}

DEVICE_TEST(Operators, MinMaxTimesOfU8) { check_ordering_and_product<U8>(q); }
DEVICE_TEST(Operators, MinMaxTimesOfI16) { check_ordering_and_product<I16>(q); }
DEVICE_TEST(Operators, MinMaxTimesOfI32) { check_ordering_and_product<I32>(q); }
DEVICE_TEST(Operators, MinMaxTimesOfU64) { check_ordering_and_product<U64>(q); }

DEVICE_TEST(Operators, MinMaxTimesOfFloat) {
  NEEDS_EXACT(q);
  check_ordering_and_product<float>(q);
}

DEVICE_TEST(Operators, MinMaxTimesOfDouble) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  check_ordering_and_product<double>(q);
}

DEVICE_TEST(Operators, Bitwise) {
  EXPECT_TRUE(agree<I8>(q, up::bit_and, std::bit_and<>(), Data::dense, -1));
  EXPECT_TRUE(agree<U32>(q, up::bit_and, std::bit_and<>(), Data::dense, ~0U));
  EXPECT_TRUE(agree<I64>(q, up::bit_or, std::bit_or<>(), Data::sparse, 0));
  EXPECT_TRUE(agree<U16>(q, up::bit_xor, std::bit_xor<>(), Data::noise, 0));
}

DEVICE_TEST(Operators, Logical) {
  EXPECT_TRUE(agree<bool>(q, up::logical_and, std::logical_and<>(), Data::dense, true));
  EXPECT_TRUE(agree<bool>(q, up::logical_or, std::logical_or<>(), Data::sparse, false));
  EXPECT_TRUE(agree<bool>(q, up::equal, std::equal_to<>(), Data::noise, true));
}

DEVICE_TEST(Operators, WorkFieldByFieldOnTheOtherTypes) {
  const auto a = random_items<I8>(kManyTiles, 1, Data::whole);
  const auto b = random_items<U16>(kManyTiles, 2, Data::rising);
  const auto c = random_items<U32>(kManyTiles, 3, Data::rising);
  const auto d = random_items<I64>(kManyTiles, 4, Data::falling);
  const auto check = [&](std::size_t n) {
    const auto in =
        up::zip(q.upload(a).slice(0, n), q.upload(b).slice(0, n), q.upload(c).slice(0, n), q.upload(d).slice(0, n));
    auto items = zipped(a, b, c, d);
    items.resize(n);
    EXPECT_TRUE(up::reduce(q, in, up::min).get() == reference::reduce(items, reference::min)) << n;
    EXPECT_TRUE(up::reduce(q, in, up::max).get() == reference::reduce(items, reference::max)) << n;
  };
  check(0);
  check(kManyTiles);
}

/// Whether copies of `item`, however many, combine to that item.
template <class Op>
testing::AssertionResult keeps(const up::Queue& q, Op op, float item, float identity) {
  const std::vector items(kManyTiles, item);
  return buffer_folds_to(q, cases(two_forms(), boundary_sizes(kManyTiles)), items, prefixes(identity, items), op);
}

DEVICE_TEST(Operators, ProductOfOnesIsOne) { EXPECT_TRUE(keeps(q, up::times, 1, 1)); }

DEVICE_TEST(Operators, FloatIdentitiesAreInfinite) {
  EXPECT_TRUE(keeps(q, up::min, INFINITY, INFINITY));
  EXPECT_TRUE(keeps(q, up::max, -INFINITY, -INFINITY));
  EXPECT_TRUE(keeps(q, up::max, -1, -INFINITY));
}

DEVICE_TEST(Operators, NanSpreadsFromWhereItIs) {
  NEEDS_EXACT(q);
  EXPECT_TRUE(buffer_folds_to(q, {{Form::inclusive, 3}}, std::vector{1.0F, NAN, 5.0F},
                              std::vector{-INFINITY, 1.0F, NAN, NAN}, up::max));
  const Cases all = cases(two_forms(), {kManyTiles});
  for (const std::size_t position : Sizes{0, 1, 30, 4095, 65'536, kManyTiles - 1}) {
    auto items = random_items<float>(kManyTiles);
    items[position] = NAN;
    EXPECT_TRUE(
        buffer_folds_to(q, all, items, prefixes(INFINITY, reference::inclusive_scan(items, reference::min)), up::min));
    EXPECT_TRUE(
        buffer_folds_to(q, all, items, prefixes(-INFINITY, reference::inclusive_scan(items, reference::max)), up::max));
  }
}

DEVICE_TEST(Operators, NegativeZeroIsBelowZero) {
  NEEDS_EXACT(q);
  const Cases all = cases(two_forms(), {kManyTiles});
  for (const std::size_t position : Sizes{0, 1, 30, 65'537}) {
    const auto one_low = tabulate(kManyTiles, [&](std::size_t i) { return i == position ? -0.0F : 0.0F; });
    const auto one_high = tabulate(kManyTiles, [&](std::size_t i) { return -one_low[i]; });
    const auto minima = tabulate(kManyTiles, [&](std::size_t i) { return i >= position ? -0.0F : 0.0F; });
    const auto maxima = tabulate(kManyTiles, [&](std::size_t i) { return -minima[i]; });
    EXPECT_TRUE(buffer_folds_to(q, all, one_low, prefixes(INFINITY, minima), up::min));
    EXPECT_TRUE(buffer_folds_to(q, all, one_high, prefixes(-INFINITY, maxima), up::max));
  }
}

}  // namespace
}  // namespace conformance
