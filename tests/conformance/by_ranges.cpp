// Segments with a start and a stop each, which may overlap or leave gaps.

#include <cmath>
#include <vector>

#include "support/bins.hpp"

namespace conformance {
namespace {

testing::AssertionResult ranges_follow_the_tree(const up::Queue& q, std::size_t count, const Sizes& starts,
                                                const Sizes& lengths) {
  const Sizes stops = tabulate(starts.size(), [&](std::size_t s) { return starts[s] + lengths[s]; });
  const auto items = random_items<U32>(count);
  const auto x = Guarded<U32>::copy_of(q, items);
  const Guarded<U32> y(q, starts.size());
  up::reduce(q, up::by_ranges(x.buffer(), q.upload(starts), q.upload(stops)), y.buffer(), kMix, 7U);
  return y.holds(reference::reduce_by_ranges(items, starts, stops, kMix, 7U));
}

DEVICE_TEST(ByRanges, FollowTheTreeFromAnyStart) {
  constexpr std::size_t kCount = 70'001;
  for (const Sizes& lengths : {shuffled(lengths_at_odd_starts()), skewed_lengths(20'000), Sizes(20'001, 1),
                               boundary_sizes(kCount), Sizes(20'001, 0), Sizes{}}) {
    const auto bits = random_items<U64>(lengths.size());
    const Sizes starts = tabulate(lengths.size(), [&](std::size_t s) { return bits[s] % (kCount - lengths[s] + 1); });
    ASSERT_TRUE(ranges_follow_the_tree(q, kCount, starts, lengths));
  }
}

// Between them they have hundreds of times the input's items.
DEVICE_TEST(ByRanges, MayAllOverlap) {
  const Sizes rising = tabulate(700, [](std::size_t s) { return s; });
  EXPECT_TRUE(ranges_follow_the_tree(q, 5000, rising, Sizes(700, 4301)));
  EXPECT_TRUE(ranges_follow_the_tree(q, 699, Sizes(700, 0), rising));
  EXPECT_TRUE(ranges_follow_the_tree(q, 40'001, Sizes(50, 0), Sizes(50, 40'001)));
}

DEVICE_TEST(ByRanges, MayBeEmptyAtTheEndOrOfNothing) {
  EXPECT_TRUE(ranges_follow_the_tree(q, 5, {5, 0, 5}, {0, 5, 0}));
  EXPECT_TRUE(ranges_follow_the_tree(q, 0, {0, 0}, {0, 0}));
  EXPECT_TRUE(ranges_follow_the_tree(q, 0, {}, {}));
  const Guarded<float> y(q, 2);
  up::reduce(q, up::by_ranges(q.upload<float>({3, 1}), q.upload<U8>({1, 0}), q.upload<I64>({1, 2})), y.buffer(),
             up::max);
  EXPECT_TRUE(y.holds({-INFINITY, 3}));
}

DEVICE_TEST(ByRanges, GiveMovingSumsOfFloats) {
  NEEDS_EXACT(q);
  constexpr std::size_t kWindow = 37;
  const auto items = random_items<float>(5000);
  const std::size_t count = items.size() - kWindow + 1;
  const Guarded<float> y(q, count);
  const auto means = up::sink([&](auto i, auto sum) { up::store(y.buffer(), i, sum / kWindow); });
  up::reduce(q, up::by_ranges(up::reverse(q.upload(items)), up::iota(count), up::iota(count) + kWindow), means);
  auto want = reference::reduce_by_ranges(reversed(items), tabulate(count, [](std::size_t s) { return s; }),
                                          tabulate(count, [](std::size_t s) { return s + kWindow; }));
  for (float& sum : want) sum /= kWindow;
  EXPECT_TRUE(y.holds(want));
}

DEVICE_TEST(ByRanges, ReportNoBadReadInAGap) {
  const auto table = q.upload<U32>({10, 20});
  const auto in = up::transform(q.upload<U32>({9, 0, 1, 9, 9, 1, 9}), [&](auto i) { return table[i]; });
  const Guarded<U32> y(q, 2);
  up::reduce(q, up::by_ranges(in, q.upload({5, 1}), q.upload({6, 3})), y.buffer());
  EXPECT_TRUE(y.holds({20, 30}));
  up::reduce(q, up::by_ranges(in, q.upload({5, 1}), q.upload({6, 4})), y.buffer());
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"reduce", "9"}, [&] { q.finish(); }));
}

}  // namespace
}  // namespace conformance
