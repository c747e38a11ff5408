// The lazy inputs and outputs.

#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Views, MapAtEveryBoundary) {
  const Sizes sizes = boundary_sizes();
  const auto items = random_items<U32>(sizes.back());
  const auto want = tabulate(items.size(), [&](std::size_t i) { return 2 * items[i] + 1; });
  const auto x = q.upload(items);
  for (const std::size_t n : sizes) {
    const Guarded<U32> y(q, n);
    up::map(q, x.slice(0, n), y.buffer(), [](auto v) { return 2 * v + 1; });
    ASSERT_TRUE(y.holds_part_of(want, 0));
  }
}

DEVICE_TEST(Views, IotaOfAnyTypeAndDirection) {
  for (const std::size_t n : some_sizes()) {
    const Guarded<I32> bytes(q, n);
    const Guarded<float> floats(q, n);
    const Guarded<U64> countdown(q, n);
    up::map(q, up::zip(up::iota<U8>(n), up::iota<float>(n), up::reverse(up::iota(n))),
            up::zip(bytes.buffer(), floats.buffer(), countdown.buffer()));
    ASSERT_TRUE(bytes.holds(tabulate(n, [](std::size_t i) { return static_cast<I32>(i % 256); })));
    ASSERT_TRUE(floats.holds(tabulate(n, [](std::size_t i) { return static_cast<float>(i); })));
    ASSERT_TRUE(countdown.holds(tabulate(n, [&](std::size_t i) { return U64{n - 1 - i}; })));
  }
}

DEVICE_TEST(Views, FuseIntoReduceAndScan) {
  const auto a = random_items<I16>(kManyTiles, 1);
  const auto b = random_items<U8>(kManyTiles, 2);
  const auto items = tabulate(kManyTiles, [&](std::size_t i) {
    return static_cast<U32>(a[i] > 0 ? 2 * a[i] + b[i] : -a[i]) ^ static_cast<U32>(i);
  });
  const auto all_x = q.upload(a);
  const auto all_y = q.upload(b);
  EXPECT_TRUE(folds_to(q, cases(all_forms(), some_sizes()), prefixes(7, reference::inclusive_scan(items, kMix, 7U)),
                       [&](Case c, const up::Buffer<U32>& out) {
                         const auto x = all_x.slice(0, c.count);
                         const auto chosen =
                             up::cast<U32>(up::select(x > 0, 2 * x + all_y.slice(0, c.count), up::abs(x)));
                         const auto in = up::transform(up::zip(chosen, up::iota<U32>(c.count)), up::bit_xor);
                         fold(q, c.form, in, out, kMix, 7U);
                       }));
}

DEVICE_TEST(Views, ATupleIsSpreadOrTakenWhole) {
  const auto pairs = up::transform(q.upload({5, 7}), [](auto v) { return std::tuple(v, v * v); });
  const Guarded<I32> spread(q, 2);
  const Guarded<I32> whole(q, 2);
  up::map(q, pairs, spread.buffer(), [](auto v, auto square) { return square - v; });
  up::map(q, pairs, whole.buffer(), [](auto pair) { return std::get<1>(pair) - std::get<0>(pair); });
  EXPECT_TRUE(spread.holds({20, 42}));
  EXPECT_TRUE(whole.holds({20, 42}));
}

DEVICE_TEST(Views, AMapMayReturnAHostNumber) {
  const Guarded<I16> y(q, kManyTiles);
  up::map(q, up::iota(kManyTiles), y.buffer(), [](auto) { return -7; });
  EXPECT_TRUE(y.holds(std::vector<I16>(kManyTiles, -7)));
}

DEVICE_TEST(Views, ReadTheirBuffersWhenTheyRun) {
  const auto x = q.upload({1U, 2U});
  const auto sums = x + q.upload({10U, 20U});  // the only handle to its second operand
  q.write(x, std::vector{3U, 4U});
  const Guarded<U32> y(q, 2);
  up::map(q, sums, y.buffer());
  EXPECT_TRUE(y.holds({13, 24}));
}

// Adding, rather than storing, shows a function that runs twice for an item.
DEVICE_TEST(Views, ASinkRunsOnceAnItem) {
  const auto items = random_items<U32>(kManyTiles);
  const auto x = q.upload(items);
  EXPECT_TRUE(folds_to(q, cases({Form::inclusive, Form::exclusive, Form::reduce}, some_sizes()),
                       prefixes(7, reference::inclusive_scan(items, kMix, 7U)),
                       [&](Case c, const up::Buffer<U32>& out) {
                         q.write(out, std::vector<U32>(out.size()));
                         const auto add = up::sink([&](auto i, auto v) { up::store(out, i, out[i] + v); });
                         fold(q, c.form, x.slice(0, c.count), add, kMix, 7U);
                       }));
}

DEVICE_TEST(Views, AReversedSinkCountsDown) {
  const Guarded<I32> y(q, 3);
  up::map(q, up::zip(q.upload({1, 2, 3}), q.upload({10, 20, 30})),
          up::reverse(up::sink([&](auto i, auto a, auto b) { up::store(y.buffer(), i, a + b); })),
          [](auto a, auto b) { return std::tuple(a, b); });
  EXPECT_TRUE(y.holds({33, 22, 11}));
}

DEVICE_TEST(Views, AScanAndASinkCompact) {
  const auto items = random_items<I32>(kManyTiles);
  std::vector<I32> kept = items;
  std::erase_if(kept, [](I32 v) { return v <= 0; });
  const auto x = q.upload(items);
  const Guarded<I32> y(q, kept.size());
  up::exclusive_scan(q, x > 0, up::sink([&](auto i, auto place) { up::store(y.buffer(), place, x[i], x[i] > 0); }));
  EXPECT_TRUE(y.holds(kept));
}

DEVICE_TEST(Views, EmptyInputsWriteNothing) {
  const up::Buffer<I32> none;
  const Guarded<I32> y(q, 0);
  up::map(q, none, y.buffer());
  up::inclusive_scan(q, none, y.buffer());
  up::exclusive_scan(q, none, none);
  up::for_each(q, 0, [&](auto i) { up::store(y.buffer(), i, 1); });
  EXPECT_TRUE(y.is_untouched());
  EXPECT_EQ(up::reduce(q, none, up::plus, 7).get(), 7);
}

DEVICE_TEST(Views, FillWithNumbersScalarsAndTuples) {
  for (const std::size_t n : some_sizes()) {
    const Guarded<U8> bytes(q, n, 1);
    const Guarded<float> floats(q, n);
    up::fill(q, bytes.buffer(), 7);
    ASSERT_TRUE(bytes.holds(std::vector<U8>(n, 7)));
    up::fill(q, up::zip(up::discard, bytes.buffer(), floats.buffer()), std::tuple(1, up::evaluate(q, 9), 0.5));
    ASSERT_TRUE(bytes.holds(std::vector<U8>(n, 9)));
    ASSERT_TRUE(floats.holds(std::vector<float>(n, 0.5F)));
  }
}

DEVICE_TEST(Views, ForEachItemOfAnInput) {
  const auto items = random_items<U32>(kManyTiles);
  const auto places = q.upload(tabulate(items.size(), [&](std::size_t i) { return U64{items.size() - 1 - i}; }));
  const Guarded<U32> y(q, items.size());
  const auto scatter = [&](auto item, auto place) { up::store(y.buffer(), place, item); };
  up::for_each(q, up::zip(q.upload(items), places), scatter);
  EXPECT_TRUE(y.holds(reversed(items)));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"for_each"},
                         [&] { up::for_each(q, up::zip(q.upload(items), places.slice(0, 3)), scatter); }));
}

}  // namespace
}  // namespace conformance
