// copy_if, argmin and argmax.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

DEVICE_TEST(CopyIf, KeepsTheOrderAndTouchesNothingMore) {
  const auto items = random_items<I32>(kManyTiles);
  const auto x = q.upload(items);
  for (const std::size_t n : Sizes{0, 1, 2, 33, 4096, 4097, kManyTiles}) {
    for (const I32 least : {INT32_MIN, 0, INT32_MAX / 100 * 99, INT32_MAX}) {
      const Guarded<I64> y(q, n);
      const auto count = up::copy_if(q, x.slice(0, n), y.buffer(), [&](auto v) { return v >= least; });
      auto want = Guarded<I64>::sentinels(n);
      const auto end = std::copy_if(items.data(), items.data() + n, want.begin(), [&](I32 v) { return v >= least; });
      ASSERT_EQ(count.get(), end - want.begin());
      ASSERT_TRUE(y.holds(want));
    }
  }
}

DEVICE_TEST(CopyIf, OfTuplesBackwardsIntoASink) {
  const auto x = q.upload<U8>({5, 0, 7, 0, 0, 9});
  const Guarded<U8> values(q, 3);
  const Guarded<U32> places(q, 6);
  const auto record_place = up::sink([&](auto rank, auto i) { up::store(places.buffer(), i, rank); });
  const auto count = up::copy_if(q, up::reverse(up::zip(x, up::iota(6))), up::zip(values.buffer(), record_place),
                                 [](auto v, auto /*i*/) { return v; });
  auto want = Guarded<U32>::sentinels(6);
  std::tie(want[5], want[2], want[0]) = std::tuple(0, 1, 2);
  EXPECT_EQ(count.get(), 3U);
  EXPECT_TRUE(values.holds({9, 7, 5}));
  EXPECT_TRUE(places.holds(want));
}

DEVICE_TEST(CopyIf, AnOutputThatIsTooShortOrOverlaps) {
  const auto x = q.upload<I32>({1, -2, 3, 4});
  const Guarded<I64> y(q, 2);
  const auto is_kept = [](auto v) { return v >= 0; };
  const auto count = up::copy_if(q, x, y.buffer(), is_kept);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"copy_if", "size 2"}, [&] { q.finish(); }));
  EXPECT_EQ(count.get(), 3U);
  EXPECT_TRUE(y.holds({1, 3}));

  const auto is_refused = [&](const auto& in, const auto& out, const auto& predicate) {
    return fails_with(up::Errc::invalid_argument, {"copy_if", "overlaps"}, [&] { up::copy_if(q, in, out, predicate); });
  };
  EXPECT_TRUE(is_refused(x, x.slice(1, 3), is_kept));
  EXPECT_TRUE(is_refused(x.slice(1, 3), x, is_kept));
  EXPECT_TRUE(is_refused(up::reverse(x), x, is_kept));
  EXPECT_TRUE(is_refused(x, x, [&](auto v) { return v > x[0]; }));
  EXPECT_TRUE(is_refused(up::zip(x, x), up::zip(x, x), [](auto v, auto /*same*/) { return v; }));
  EXPECT_TRUE(same(q.download(x), {1, -2, 3, 4}));
}

DEVICE_TEST(CopyIf, InPlaceLeavesTheItemsPastTheCount) {
  for (const std::size_t n : Sizes{0, 1, 33, 4097, kManyTiles}) {
    const auto items = random_items<I32>(n);
    for (const I32 least : {INT32_MIN, INT32_MIN / 100 * 99, 0, INT32_MAX}) {
      const auto x = Guarded<I32>::copy_of(q, items);
      const auto is_kept = [&](auto v) { return v >= least; };
      const auto count = up::copy_if(q, x.buffer(), x.buffer(), is_kept);
      auto want = items;
      const auto end = std::ranges::copy_if(items, want.begin(), is_kept).out;
      ASSERT_EQ(count.get(), end - want.begin());
      ASSERT_TRUE(x.holds(want));
    }
  }
}

DEVICE_TEST(CopyIf, InPlaceIntoAShorterOrLongerOutput) {
  const auto x = Guarded<I32>::copy_of(q, {-1, 2, -3, 4, 5, 6});
  const auto is_kept = [](auto v) { return v >= 0; };
  const auto count = up::copy_if(q, x.buffer(), x.buffer().slice(0, 2), is_kept);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"copy_if", "size 2"}, [&] { q.finish(); }));
  EXPECT_EQ(count.get(), 4U);
  EXPECT_TRUE(x.holds({2, 4, -3, 4, 5, 6}));
  EXPECT_EQ(up::copy_if(q, x.buffer().slice(0, 5), x.buffer(), is_kept).get(), 4U);
  EXPECT_TRUE(x.holds({2, 4, 4, 5, 5, 6}));
}

DEVICE_TEST(CopyIf, InPlaceOnSomeBuffersOfAZipBackwards) {
  const auto x = Guarded<U8>::copy_of(q, {5, 0, 7, 0, 0, 9});
  const auto y = Guarded<I64>::copy_of(q, {10, 11, 12, 13, 14, 15});
  const auto places = Guarded<U32>::copy_of(q, {6, 6, 6, 6, 6, 6});
  const auto count = up::copy_if(q, up::reverse(up::zip(x.buffer(), -y.buffer(), up::iota(6))),
                                 up::reverse(up::zip(x.buffer(), y.buffer(), places.buffer())),
                                 [](auto v, auto /*y*/, auto /*place*/) { return v; });
  EXPECT_EQ(count.get(), 3U);
  EXPECT_TRUE(x.holds({5, 0, 7, 5, 7, 9}));
  EXPECT_TRUE(y.holds({10, 11, 12, -10, -12, -15}));
  EXPECT_TRUE(places.holds({6, 6, 6, 0, 2, 5}));
}

DEVICE_TEST(Extremes, AreTheFirstOfEquals) {
  const auto items = random_items<I16>(kManyTiles);
  const auto x = q.upload(items);
  for (const std::size_t n : Sizes{1, 2, 33, 4097, kManyTiles}) {
    const auto found = [&](const I16* item) {
      return up::Indexed<I16>{*item, static_cast<std::size_t>(item - items.data())};
    };
    EXPECT_EQ(up::argmin(q, x.slice(0, n)).get(), found(std::min_element(items.data(), items.data() + n))) << n;
    EXPECT_EQ(up::argmax(q, x.slice(0, n)).get(), found(std::max_element(items.data(), items.data() + n))) << n;
  }
}

DEVICE_TEST(Extremes, OfInfinitiesZerosAndNaN) {
  for (const std::size_t n : Sizes{1, 2, 33, 4097, kManyTiles}) {
    EXPECT_EQ(up::argmax(q, q.upload(std::vector(n, -INFINITY))).get(), (up::Indexed<float>{-INFINITY, 0})) << n;
    EXPECT_EQ(up::argmin(q, q.upload(std::vector(n, INFINITY))).get(), (up::Indexed<float>{INFINITY, 0})) << n;
  }
  EXPECT_EQ(up::argmax(q, q.upload({-1.0F, -0.0F, 0.0F})).get().index, 1U);
  auto items = random_items<float>(kManyTiles);
  items[5] = INFINITY;
  items[70'001] = items[70'002] = items[140'000] = std::nanf("");
  const auto x = q.upload(items);
  EXPECT_EQ(up::argmin(q, x).get().index, 70'001U);
  EXPECT_EQ(up::argmax(q, x).get().index, 70'001U);
  EXPECT_TRUE(
      fails_with(up::Errc::invalid_argument, {"argmax", "empty"}, [&] { std::ignore = up::argmax(q, x.slice(0, 0)); }));
}

DEVICE_TEST(Extremes, OfRowsAndAxesCountWithinTheLine) {
  constexpr std::size_t kOuter = 3;
  constexpr std::size_t kLength = 1001;
  constexpr std::size_t kInner = 5;
  const auto items = random_items<U8>(kOuter * kLength * kInner);
  const auto x = q.upload(items);

  const auto of_rows = q.allocate<up::Indexed<U8>>(kOuter * kInner);
  up::argmax(q, up::rows(x, kLength), of_rows);
  EXPECT_EQ(q.download(of_rows), tabulate(of_rows.size(), [&](std::size_t r) {
              const U8* const best = std::max_element(&items[r * kLength], &items[r * kLength] + kLength);
              return up::Indexed<U8>{*best, static_cast<std::size_t>(best - &items[r * kLength])};
            }));

  const Guarded<U32> indices(q, kOuter * kInner);
  up::argmin(q, up::along(x, {kOuter, kLength, kInner}, 1), up::zip(up::discard, indices.buffer()));
  EXPECT_TRUE(indices.holds(tabulate(kOuter * kInner, [&](std::size_t l) {
    const auto line =
        tabulate(kLength, [&](std::size_t p) { return items[(l / kInner * kLength + p) * kInner + l % kInner]; });
    return static_cast<U32>(std::ranges::min_element(line) - line.begin());
  })));
}

}  // namespace
}  // namespace conformance
