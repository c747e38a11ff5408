// `strided`, `transposed`, `slice` and `repeat`, as inputs and outputs.

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <upsweep/reference.hpp>
#include <vector>

#include "support/refusals.hpp"
#include "support/sorts.hpp"

namespace conformance {
namespace {

struct StridedPixel {
  std::uint8_t red, green, blue;
};
UPSWEEP_STRUCT(StridedPixel, red, green, blue);

struct Pattern {
  std::vector<I64> extents;
  std::vector<I64> strides;
  std::size_t offset = 0;

  [[nodiscard]] std::vector<std::size_t> places() const {
    std::vector<std::size_t> all = {offset};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const auto extent = static_cast<std::size_t>(extents[axis]);
      all = tabulate(all.size() * extent, [&](std::size_t i) {
        return all[i / extent] + i % extent * static_cast<std::size_t>(strides[axis]);
      });
    }
    return all;
  }

  template <class X>
  [[nodiscard]] auto of(const X& whole) const {
    return up::strided(whole, extents, strides, offset);
  }
};

constexpr std::size_t kItems = 70'000;

/// Pitched, aligned and not; transposed, square and narrow; batches; turned round; and ones that are only a slice.
std::vector<Pattern> patterns() {
  return {{{60, 1024}, {1100, 1}, 8},   {{211, 301}, {303, 1}, 304}, {{200, 333}, {1, 200}},
          {{3, 20'001}, {1, 3}},        {{9001, 5}, {1, 9001}, 1},   {{3, 70, 4, 50}, {14'000, 1, 70, 280}},
          {{100, 99}, {-100, 1}, 9900}, {{5000}, {-3}, 60'000},      {{10, 1, 50}, {50, 7, 1}, 3},
          {{10, 50}, {-50, -1}, 600}};
}

template <class T>
std::vector<T> placed(std::vector<T> whole, const std::vector<std::size_t>& places, const std::vector<T>& part) {
  for (std::size_t i = 0; i < part.size(); ++i) whole[places[i]] = part[i];
  return whole;
}

template <class T>
void expect_maps(const up::Queue& q, const Pattern& pattern) {
  const auto items = random_items<T>(kItems);
  const auto places = pattern.places();
  const Guarded<T> dense(q, places.size());
  up::map(q, pattern.of(q.upload(items)), dense.buffer());
  EXPECT_TRUE(dense.holds(gathered(items, places))) << pattern.extents[0];
  const Guarded<T> sparse(q, kItems);
  up::map(q, dense.buffer(), pattern.of(sparse.buffer()));
  EXPECT_TRUE(sparse.holds(placed(Guarded<T>::sentinels(kItems), places, gathered(items, places))))
      << pattern.extents[0];
}

DEVICE_TEST(Strided, MapsFromAndTo) {
  for (const Pattern& pattern : patterns()) expect_maps<U32>(q, pattern);
  expect_maps<U8>(q, patterns()[2]);
  expect_maps<U64>(q, patterns()[2]);
}

DEVICE_TEST(Strided, ReducesAndScansInPlace) {
  const auto items = random_items<U32>(kItems);
  for (const Pattern& pattern : {patterns()[0], patterns()[1], patterns()[2]}) {
    const auto own = gathered(items, pattern.places());
    const auto x = Guarded<U32>::copy_of(q, items);
    const auto view = pattern.of(x.buffer());
    EXPECT_EQ(up::reduce(q, view).get(), up::reference::reduce<U64>(own));
    up::inclusive_scan(q, view, view);
    EXPECT_TRUE(x.holds(placed(items, pattern.places(), up::reference::inclusive_scan<U32>(own))));
  }
}

DEVICE_TEST(Strided, ScansRowsAndColumns) {
  const auto items = random_items<U32>(kItems);
  for (const Pattern& pattern : {patterns()[0], patterns()[1]}) {
    const auto width = static_cast<std::size_t>(pattern.extents[1]);
    auto own = gathered(items, pattern.places());
    for (std::size_t i = 0; i < own.size(); ++i) own[i] += i % width == 0 ? 0 : own[i - 1];
    for (std::size_t i = width; i < own.size(); ++i) own[i] += own[i - width];
    const auto x = Guarded<U32>::copy_of(q, items);
    const auto view = pattern.of(x.buffer());
    up::inclusive_scan(q, up::rows(view, width), view);
    up::inclusive_scan(q, up::columns(view, width), view);
    EXPECT_TRUE(x.holds(placed(items, pattern.places(), own)));
  }
}

DEVICE_TEST(Strided, SortsAndCompacts) {
  const Pattern pattern{{40, 50}, {64, 1}, 5};
  const auto items = random_items<U32>(3000);
  auto own = gathered(items, pattern.places());
  const auto x = Guarded<U32>::copy_of(q, items);
  const auto view = pattern.of(x.buffer());
  up::sort(q, view, up::reverse(up::reverse(view)));
  std::ranges::sort(own);
  const auto sorted = placed(items, pattern.places(), own);
  EXPECT_TRUE(x.holds(sorted));
  std::erase_if(own, [](U32 v) { return v % 2 == 0; });
  EXPECT_EQ(up::copy_if(q, view, view, [](auto v) { return v % 2 == 1; }).get(), own.size());
  EXPECT_TRUE(x.holds(placed(sorted, pattern.places(), own)));
}

DEVICE_TEST(Strided, DropsResultsThatAnOutputHasNoRoomFor) {
  const Guarded<U32> y(q, 12);
  const auto all = [](auto v) { return v < 100; };
  (void)up::copy_if(q, up::iota<U32>(9), up::strided(y.buffer(), {2, 2}, {4, 1}), all);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"9 results"}, [&] { q.finish(); }));
  (void)up::copy_if(q, up::iota<U32>(9), up::slice(y.buffer(), 7, 2), all);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"9 results"}, [&] { q.finish(); }));
  EXPECT_TRUE(y.holds(placed<U32>(Guarded<U32>::sentinels(12), {0, 1, 4, 5, 7, 8}, {0, 1, 2, 3, 0, 1})));
}

DEVICE_TEST(Strided, TransposesStructsBesideOtherStreams) {
  constexpr std::size_t kHeight = 70;
  constexpr std::size_t kWidth = 131;
  const auto bytes = random_items<U8>(kHeight * kWidth);
  const auto pixels = q.upload(tabulate(bytes.size(), [&](std::size_t i) { return StridedPixel{1, bytes[i], 2}; }));
  const Guarded<U32> along(q, bytes.size());
  const Guarded<U16> across(q, bytes.size());
  up::map(q, up::zip(up::transposed(pixels, kHeight, kWidth), q.upload(bytes), up::iota<U32>(bytes.size())),
          up::zip(along.buffer(), up::transposed(across.buffer(), kHeight, kWidth)),
          [](auto pixel, auto byte, auto i) { return std::tuple(pixel.green + byte + i, pixel.green + pixel.blue); });
  EXPECT_TRUE(along.holds(tabulate(bytes.size(), [&](std::size_t i) {
    return static_cast<U32>(bytes[i % kHeight * kWidth + i / kHeight] + bytes[i] + i);
  })));
  EXPECT_TRUE(across.holds(tabulate(bytes.size(), [&](std::size_t i) { return static_cast<U16>(bytes[i] + 2); })));
}

DEVICE_TEST(Strided, SlicesAndRepeatsAnyInput) {
  const auto x = q.upload<U32>({0, 10, 20, 30, 40, 50, 60, 70});
  const auto all = x + up::iota<U32>(8);
  const Guarded<U32> y(q, 3);
  up::map(q, up::reverse(up::slice(all, 1, 3)) + up::slice(up::reverse(all), 1, 3) * 1000 + up::repeat(100U, 3),
          y.buffer());
  EXPECT_TRUE(y.holds({66'133, 55'122, 44'111}));
  up::map(q, up::slice(up::transposed(up::slice(all, 2, 6), 2, 3), 1, 3), up::reverse(y.buffer()));
  EXPECT_TRUE(y.holds({66, 33, 55}));
  up::fill(q, up::slice(up::reverse(y.buffer()), 0, 2), 1);
  EXPECT_TRUE(y.holds({66, 1, 1}));
  EXPECT_EQ(up::reduce(q, up::strided(x, {3, 2}, {0, 4}, 1)).get(), 180U);
  EXPECT_EQ(up::unique(q, up::slice(q.upload<U32>({1, 1, 2, 2, 3}), 1, 3), y.buffer()).get(), 2U);
  EXPECT_TRUE(y.holds({1, 2, 1}));
}

DEVICE_TEST(Strided, TransposesMoreThanTheCachesHold) {
  constexpr std::size_t kHeight = 3001;
  constexpr std::size_t kWidth = 2051;
  const auto y = q.allocate<U32>(kHeight * kWidth);
  const auto x = q.allocate<U32>(y.size());
  up::map(q, up::iota<U32>(x.size()), x);
  up::map(q, x, up::transposed(y, kHeight, kWidth));
  EXPECT_TRUE(q.download(y) ==
              tabulate(y.size(), [](std::size_t i) { return static_cast<U32>(i % kWidth * kHeight + i / kWidth); }));
  up::map(q, up::transposed(y, kHeight, kWidth), x);
  EXPECT_EQ(up::reduce(q, x != up::iota<U32>(x.size())).get(), 0U);
}

DEVICE_TEST(Strided, ReadsOneViewSeveralTimes) {
  const auto x = q.upload<U32>({1, 2, 3, 4, 5, 6});
  const auto turned = up::transposed(x, 2, 3);
  const auto pitched = up::strided(x, {2, 2}, {3, 1});
  const Guarded<U32> y(q, 6);
  up::map(q, turned * turned + turned, y.buffer());
  EXPECT_TRUE(y.holds({2, 20, 6, 30, 12, 42}));
  EXPECT_EQ(up::reduce(q, pitched * pitched).get(), 46U);
  up::map(q, pitched + up::per_row(up::totals(up::rows(pitched * pitched, 2)), 2), pitched);
  EXPECT_EQ(q.download(x), (std::vector<U32>{6, 7, 3, 45, 46, 6}));
}

DEVICE_TEST(Strided, RefusesBadViews) {
  const Refusals r{q};
  const auto copy = [&](const auto& in) { up::map(q, in, up::slice(r.y, 0, std::min<std::size_t>(in.size(), 100))); };
  EXPECT_TRUE(r.refuses({"reaches item 100"}, [&] { copy(up::strided(r.x, {10, 10}, {10, 1}, 1)); }));
  EXPECT_TRUE(r.refuses({"reaches item -1"}, [&] { copy(up::strided(r.x, {2, 3}, {1, -1}, 1)); }));
  EXPECT_TRUE(r.refuses({"reaches item -1"}, [&] { copy(up::strided(r.x, {2}, {2}, SIZE_MAX)); }));
  EXPECT_TRUE(r.refuses({"reaches"}, [&] { copy(up::strided(r.x, {3}, {INT64_MIN})); }));
  EXPECT_TRUE(r.refuses({"reaches"}, [&] { copy(up::slice(r.x, SIZE_MAX, 2)); }));
  EXPECT_TRUE(r.refuses({"overflows"}, [&] { copy(up::strided(r.x, {U64{1} << 32, U64{1} << 32}, {0, 0})); }));
  EXPECT_TRUE(r.refuses({"overflows"}, [&] { copy(up::strided(r.x, {-1, -1}, {1, 1})); }));
  EXPECT_TRUE(r.refuses({"one stride for each"}, [&] { copy(up::strided(r.x, {2, 2}, {1})); }));
  EXPECT_TRUE(r.refuses({"17 axes"}, [&] { copy(up::strided(r.x, std::vector(17, 1), std::vector(17, 1))); }));
  EXPECT_TRUE(r.refuses({"twice"}, [&] { up::fill(q, up::strided(r.y, {2, 2}, {0, 1}), 1); }));
  EXPECT_TRUE(r.refuses({"overlaps"}, [&] { up::map(q, up::transposed(r.x, 10, 10), r.x); }));
  copy(up::strided(r.x, {0, 1000}, {1000, 1}));
  EXPECT_TRUE(r.second.is_untouched());
}

DEVICE_TEST(Strided, KnowsWhatAViewOfAViewTouches) {
  const auto x = q.upload<U32>({0, 1, 2, 3, 4, 5, 6, 7});
  const auto evens_from = [&](std::size_t offset) { return up::strided(up::slice(x, offset, 4), {2}, {2}); };
  const auto evens = up::strided(x, {4}, {2});
  const auto matrix = up::strided(x, {2, 3}, {4, 1});
  const auto turned = up::transposed(matrix, 2, 3);
  const auto mirrored = up::strided(up::reverse(x), {4}, {2});
  up::map(q, evens_from(0) + 10, evens_from(0));
  up::map(q, evens_from(0), evens_from(4));
  EXPECT_EQ(q.download(x), (std::vector<U32>{10, 1, 12, 3, 10, 5, 12, 7}));
  up::map(q, up::slice(evens, 0, 2) + 1, up::slice(evens, 2, 2));
  up::map(q, turned + 10, turned);
  EXPECT_EQ(q.download(x), (std::vector<U32>{20, 11, 22, 3, 21, 15, 23, 7}));
  up::map(q, evens, mirrored);
  EXPECT_EQ(up::copy_if(q, evens, up::strided(x, {2}, {2}), [](auto v) { return v > 21; }).get(), 2U);
  EXPECT_EQ(q.download(x), (std::vector<U32>{22, 23, 23, 21, 21, 22, 23, 20}));

  const Refusals r{q};
  EXPECT_TRUE(r.refuses({"overlaps"}, [&] { up::map(q, evens_from(0), evens_from(2)); }));
  EXPECT_TRUE(r.refuses({"overlaps"}, [&] { up::map(q, up::slice(evens, 0, 3), up::slice(evens, 1, 3)); }));
  EXPECT_TRUE(r.refuses({"overlaps"}, [&] { up::map(q, matrix, turned); }));
  EXPECT_TRUE(r.refuses({"overlaps"}, [&] { up::map(q, up::transposed(matrix, 3, 2), turned); }));
  EXPECT_TRUE(r.refuses({"overlaps"}, [&] { up::map(q, mirrored, up::strided(x, {4}, {2}, 1)); }));
}

DEVICE_TEST(Strided, RefusesJustTheViewsThatMeet) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  const auto x = q.allocate<U32>(160);
  const auto draw = [&](const std::vector<I64>& extents) {
    return Pattern{
        extents,
        tabulate(2, [&](std::size_t) { return static_cast<I64>(random() % 10 + 2) * (random() % 2 == 0 ? 1 : -1); }),
        70 + random() % 20};
  };
  std::array<int, 2> outcomes{};
  for (int trial = 0; trial < 300; ++trial) {
    const auto extents = tabulate(2, [&](std::size_t) { return static_cast<I64>(2 + random() % 3); });
    const Pattern in = draw(extents);
    const Pattern out = draw(extents);
    const auto written = out.places();
    const std::set distinct(written.begin(), written.end());
    const bool meets = std::ranges::any_of(in.places(), [&](std::size_t place) { return distinct.contains(place); });
    const bool is_bad = distinct.size() < written.size() || (meets && in.places() != written);
    bool is_refused = false;
    try {
      up::map(q, in.of(x), out.of(x));
    } catch (const up::Error&) {
      is_refused = true;
    }
    EXPECT_EQ(is_refused, is_bad) << trial;
    ++outcomes[is_bad ? 1 : 0];
  }
  EXPECT_GT(std::min(outcomes[0], outcomes[1]), 50);
}

}  // namespace
}  // namespace conformance
