// Reduces and scans of the items whose keys are equal, wherever they lie.

#include <cmath>
#include <vector>

#include "support/bins.hpp"
#include "support/exact.hpp"

namespace conformance {
namespace {

/// Checks a reduce with room for just the groups, or for more.
template <class K>
testing::AssertionResult is_grouped(const up::Queue& q, const std::vector<K>& group_keys, std::size_t spare = 0) {
  const auto items = random_items<U32>(group_keys.size());
  const auto [want_keys, want] = reference::reduce_by_group(items, group_keys, kMix);
  const Guarded<U32> totals(q, want.size() + spare);
  const Exact<K> keys_out(q, want.size());
  const auto groups =
      up::reduce(q, up::group_by(q.upload(items), q.upload(group_keys), keys_out.buffer()), totals.buffer(), kMix);
  if (groups.get() != want.size()) return testing::AssertionFailure() << groups.get() << " groups, not " << want.size();
  if (auto result = keys_out.holds(want_keys); !result) return result << ", of the keys";
  return totals.holds(with_room(want, want.size() + spare));
}

DEVICE_TEST(GroupBy, ReduceFollowsTheTreeAndWritesOnlyTheGroups) {
  const Spreads spreads = {Spread::noise, Spread::edges,       Spread::skewed,
                           Spread::few,   Spread::all_but_one, Spread::ones};
  EXPECT_TRUE(for_all(Sizes{0, 1, 2, 33, 4097, radix_size()}, spreads, [&](std::size_t count, Spread spread) {
    return is_grouped(q, keys<I32>(count, spread), count % 3);
  }));
}

// -0 and +0 are one group, and so are the NaNs. Each keeps the bits of its first key.
DEVICE_TEST(GroupBy, FloatKeysAreEqualAsInASort) {
  EXPECT_TRUE(is_grouped<float>(q, {-NAN, -0.0F, 1, 0.0F, NAN, -1, 0.0F}));
  EXPECT_TRUE(is_grouped<float>(q, {0.0F, NAN, -0.0F, -NAN}));
  EXPECT_TRUE(is_grouped(q, keys<float>(5000, Spread::edges)));
}

DEVICE_TEST(GroupBy, KeysOfEveryWidth) {
  NEEDS_EVERY_KERNEL(q);
  EXPECT_TRUE(is_grouped(q, keys<bool>(5000, Spread::noise)));
  EXPECT_TRUE(is_grouped(q, keys<I8>(5000, Spread::noise)));
  EXPECT_TRUE(is_grouped(q, keys<up::half>(5000, Spread::edges)));
  EXPECT_TRUE(is_grouped(q, keys<I64>(5000, Spread::near_copies)));
}

DEVICE_TEST(GroupBy, KeysMayBeAZipOfExpressions) {
  const auto items = random_items<U32>(20'001);
  const auto x = q.upload(items);
  const auto signs = tabulate(items.size(), [&](std::size_t i) { return static_cast<I32>(items[i]) >> 29; });
  const auto digits = tabulate(items.size(), [](std::size_t i) { return U64{i % 10}; });
  const auto [want_keys, want] = reference::reduce_by_group(items, zipped(signs, digits), kMix, 7U);
  const Guarded<U32> totals(q, want.size());
  const Guarded<I32> first(q, want.size());
  const Guarded<U64> second(q, want.size());
  const auto pairs = up::zip(up::cast<I32>(x) >> 29, up::iota(x.size()) % 10U);
  up::reduce(q, up::group_by(x, pairs, up::zip(first.buffer(), second.buffer())), totals.buffer(), kMix, 7U);
  EXPECT_TRUE(totals.holds(want));
  EXPECT_TRUE(first.holds(column<0>(want_keys)));
  EXPECT_TRUE(second.holds(column<1>(want_keys)));
}

DEVICE_TEST(GroupBy, ScansWriteAtEachItemsOwnPosition) {
  NEEDS_EXACT(q);
  for (const std::size_t count : Sizes{0, 1, 33, 20'001}) {
    const auto group_keys = keys<float>(count, Spread::edges);
    const auto items = random_items<float>(count);
    const auto x = Guarded<float>::copy_of(q, items);
    const auto groups = up::group_by(x.buffer(), q.upload(group_keys));
    const Guarded<float> y(q, count);
    up::exclusive_scan(q, groups, up::reverse(y.buffer()), up::plus, 0.3F);
    EXPECT_TRUE(y.holds(reversed(reference::exclusive_scan_by_group(items, group_keys, reference::plus, 0.3F))));
    up::inclusive_scan(q, groups, x.buffer());
    EXPECT_TRUE(x.holds(reference::inclusive_scan_by_group(items, group_keys)));
  }
}

DEVICE_TEST(GroupBy, AScanMayWriteOverItsKeys) {
  const auto x = Guarded<I32>::copy_of(q, {7, -2, 7, 7, 0, -2});
  up::inclusive_scan(q, up::group_by(x.buffer(), x.buffer()), x.buffer());
  EXPECT_TRUE(x.holds({7, -2, 14, 21, 0, -4}));
}

DEVICE_TEST(GroupBy, CountsOrListsTheKeysAlone) {
  const auto x = q.upload<I32>({7, -2, 7, 7, 0, -2});
  EXPECT_EQ(up::reduce(q, up::group_by(x, x), up::discard).get(), 3U);
  const Guarded<I32> distinct(q, 4);
  EXPECT_EQ(up::reduce(q, up::group_by(x, x, distinct.buffer()), up::discard).get(), 3U);
  EXPECT_TRUE(distinct.holds(with_room<I32>({-2, 0, 7}, 4)));
}

DEVICE_TEST(GroupBy, AReduceReachesASinkOnceAGroup) {
  const auto items = random_items<U32>(20'001);
  const auto group_keys = random_indices(items.size(), 30'000);
  const auto want = reference::reduce_by_group(items, group_keys).second;
  const auto y = Guarded<U32>::copy_of(q, std::vector<U32>(want.size()));
  const auto add = up::sink([&](auto i, auto v) { up::atomic_add(y.buffer(), i, v); });
  up::reduce(q, up::group_by(q.upload(items), q.upload(group_keys)), add);
  EXPECT_TRUE(y.holds(want));
}

}  // namespace
}  // namespace conformance
