// Where the items lie: misaligned slices, reversed, and in place.

#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Layouts, MapAtEveryMisalignment) {
  const auto items = random_items<U8>(4200);
  const auto x = q.upload(items);
  for (std::size_t from = 0; from < 17; ++from) {
    for (const std::size_t to : Sizes{0, 1, 2, 7}) {
      for (const std::size_t n : Sizes{1, 15, 130, 4099}) {
        const Guarded<U16> y(q, n, to);
        up::map(q, x.slice(from, n) * 3, y.buffer());
        ASSERT_TRUE(y.holds(tabulate(n, [&](std::size_t i) { return static_cast<U16>(items[from + i] * 3); })))
            << ", from offset " << from << " to offset " << to;
      }
    }
  }
}

DEVICE_TEST(Layouts, MisalignmentChangesNoBit) {
  const auto items = random_items<U32>(kManyTiles);
  const auto want = prefixes(7, reference::inclusive_scan(items, kMix, 7U));
  const Cases all = cases({Form::inclusive, Form::exclusive_and_total, Form::reduce}, boundary_sizes(kManyTiles));
  for (const auto& [from, to] : {std::pair{1U, 0U}, {0U, 1U}, {2U, 3U}, {3U, 3U}, {4U, 12U}}) {
    const auto x = Guarded<U32>::copy_of(q, items, from);
    const auto run = [&](Case c, const up::Buffer<U32>& out) {
      fold(q, c.form, x.buffer().slice(0, c.count), out, kMix, 7U);
    };
    EXPECT_TRUE(folds_to(q, all, want, run, to)) << ", from offset " << from << " to offset " << to;
  }
}

DEVICE_TEST(Layouts, MisalignedFloatSums) {
  const auto items = random_items<float>(kManyTiles, 1, q.device().info().exact ? Data::noise : Data::whole);
  const auto x = Guarded<float>::copy_of(q, items, 1);
  const auto run = [&](Case c, const up::Buffer<float>& out) {
    fold(q, c.form, x.buffer().slice(0, c.count), out, up::plus);
  };
  EXPECT_TRUE(folds_to(q, cases(two_forms(), boundary_sizes(kManyTiles)), prefixes(0, reference::inclusive_scan(items)),
                       run, 3));
}

DEVICE_TEST(Layouts, MisalignedAndWidened) {
  const auto ones = q.upload(std::vector(kManyTiles, 1));
  const auto counts = tabulate(kManyTiles + 1, [](std::size_t i) { return static_cast<I64>(i); });
  const auto run = [&](Case c, const up::Buffer<I64>& out) { up::inclusive_scan(q, ones.slice(0, c.count), out); };
  EXPECT_TRUE(folds_to(q, cases({Form::inclusive}, boundary_sizes(kManyTiles)), counts, run, 1));
}

DEVICE_TEST(Layouts, ReversedInput) {
  const auto items = random_items<U32>(kManyTiles);
  const auto x = q.upload(reversed(items));
  EXPECT_TRUE(folds_to(q, cases({Form::inclusive, Form::exclusive_and_total, Form::reduce}, boundary_sizes(kManyTiles)),
                       prefixes(7, reference::inclusive_scan(items, kMix, 7U)),
                       [&](Case c, const up::Buffer<U32>& out) {
                         fold(q, c.form, up::reverse(x.slice(kManyTiles - c.count, c.count)), out, kMix, 7U);
                       }));
}

DEVICE_TEST(Layouts, ReversedOutput) {
  const auto items = random_items<U32>(kManyTiles);
  const auto want = reversed(prefixes(7, reference::inclusive_scan(items, kMix, 7U)));
  const auto x = q.upload(items);
  for (const Case c :
       cases({Form::inclusive, Form::exclusive, Form::exclusive_and_total}, boundary_sizes(kManyTiles))) {
    const Guarded<U32> y(q, c.outputs());
    fold(q, c.form, x.slice(0, c.count), up::reverse(y.buffer()), kMix, 7U);
    ASSERT_TRUE(y.holds_part_of(want, want.size() - c.first_prefix() - c.outputs())) << c.describe();
  }
}

DEVICE_TEST(Layouts, MapInBothDirectionsAtOnce) {
  for (const std::size_t n : boundary_sizes(5000)) {
    const auto items = random_items<I16>(n);
    const auto x = q.upload(items);
    const Guarded<I64> y(q, n);
    const Guarded<U8> z(q, n);
    up::map(q, up::zip(x - up::reverse(x), up::reverse(up::reverse(x))), up::zip(y.buffer(), up::reverse(z.buffer())));
    ASSERT_TRUE(y.holds(tabulate(n, [&](std::size_t i) { return I64{items[i]} - items[n - 1 - i]; })));
    ASSERT_TRUE(z.holds(tabulate(n, [&](std::size_t i) { return static_cast<U8>(items[n - 1 - i]); })));
  }
}

DEVICE_TEST(Layouts, ScanInPlace) {
  const auto items = random_items<U32>(kManyTiles);
  const auto x = q.upload(items);
  EXPECT_TRUE(
      folds_to(q, cases({Form::inclusive, Form::exclusive, Form::exclusive_and_total}, boundary_sizes(kManyTiles)),
               prefixes(7, reference::inclusive_scan(items, kMix, 7U)), [&](Case c, const up::Buffer<U32>& out) {
                 up::map(q, x.slice(0, c.count), out.slice(0, c.count));
                 fold(q, c.form, out.slice(0, c.count), out, kMix, 7U);
               }));
}

DEVICE_TEST(Layouts, ExclusiveSumInPlace) {
  const auto few = Guarded<I32>::copy_of(q, {1, 2, 3});
  up::exclusive_scan(q, few.buffer(), few.buffer());
  EXPECT_TRUE(few.holds({0, 1, 3}));

  const auto ones = Guarded<I32>::copy_of(q, std::vector(1'000'003, 1));
  up::exclusive_scan(q, ones.buffer(), ones.buffer());
  EXPECT_TRUE(ones.holds(tabulate(1'000'003, [](std::size_t i) { return static_cast<I32>(i); })));
}

DEVICE_TEST(Layouts, BackwardScanInPlace) {
  for (const std::size_t n : some_sizes()) {
    const auto items = random_items<U32>(n);
    const auto x = Guarded<U32>::copy_of(q, items);
    up::exclusive_scan(q, up::reverse(x.buffer()), up::reverse(x.buffer()), kMix, 7U);
    ASSERT_TRUE(x.holds(reversed(reference::exclusive_scan(reversed(items), kMix, 7U))));
  }
}

DEVICE_TEST(Layouts, MapSwapsTwoBuffersInPlace) {
  const auto first = random_items<U32>(kManyTiles, 1);
  const auto second = random_items<U32>(kManyTiles, 2);
  const auto x = Guarded<U32>::copy_of(q, first);
  const auto y = Guarded<U32>::copy_of(q, second);
  up::map(q, up::zip(x.buffer(), y.buffer()), up::zip(y.buffer(), x.buffer()));
  EXPECT_TRUE(x.holds(second));
  EXPECT_TRUE(y.holds(first));
}

DEVICE_TEST(Layouts, SlicesThatOnlyTouchDoNotOverlap) {
  const auto x = Guarded<I32>::copy_of(q, {1, 2, 3, 4, 0, 0, 0, 0});
  up::inclusive_scan(q, x.buffer().slice(0, 4), x.buffer().slice(4, 4));
  up::exclusive_scan(q, x.buffer().slice(4, 4), x.buffer().slice(0, 4));
  EXPECT_TRUE(x.holds({0, 1, 4, 10, 1, 3, 6, 10}));
}

}  // namespace
}  // namespace conformance
