// Segments that are runs of equal keys.

#include <cmath>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

/// The key of each run.
template <class K>
std::vector<K> first_keys(const std::vector<K>& keys, const Sizes& offsets) {
  return tabulate(offsets.size() - 1, [&](std::size_t run) { return keys[offsets[run]]; });
}

/// `items`, in a guarded buffer of `count` whose rest was not written.
template <class T>
std::vector<T> with_room(std::vector<T> items, std::size_t count) {
  const auto rest = Guarded<T>::sentinels(count - items.size());
  items.insert(items.end(), rest.begin(), rest.end());
  return items;
}

DEVICE_TEST(ByKey, FollowsTheTree) {
  Sizes boundaries = boundary_sizes(40'000);
  std::erase(boundaries, 0);
  std::vector<Segments> shapes = {Segments::by_key({}), Segments::by_key({1}), Segments::by_key(skewed_lengths(20'000)),
                                  Segments::by_key(boundaries)};
  for (const std::size_t length : Sizes{1, 3, 32, 1024, 8192, 70'001, kManyTiles}) {
    shapes.push_back(Segments::by_key(Sizes(kManyTiles / length, length)));
  }
  EXPECT_TRUE(all_follow_the_tree(q, shapes));
}

DEVICE_TEST(ByKey, ReduceCountsTheRunsAndWritesOnlyThose) {
  for (const Sizes& lengths : {Sizes{}, Sizes{1}, Sizes{kManyTiles}, Sizes(20'001, 1), skewed_lengths(9000)}) {
    const auto keys = Segments::by_key(lengths).keys();
    const Sizes offsets = reference::offsets_of_runs(keys);
    const auto items = random_items<U32>(keys.size());
    const auto want = reference::reduce_by_offsets(items, offsets, kMix);
    for (const std::size_t room : {lengths.size(), keys.size() + 5}) {
      const Guarded<U32> totals(q, room);
      const Guarded<U32> run_keys(q, room + 1);
      const up::Scalar<std::size_t> runs =
          up::reduce(q, up::by_key(q.upload(items), q.upload(keys), run_keys.buffer()), totals.buffer(), kMix);
      EXPECT_EQ(runs.get(), lengths.size());
      EXPECT_TRUE(totals.holds(with_room(want, room)));
      EXPECT_TRUE(run_keys.holds(with_room(first_keys(keys, offsets), room + 1)));
    }
  }
}

DEVICE_TEST(ByKey, KeysMayBeAZipOfExpressions) {
  const auto bytes = random_items<U8>(kManyTiles, 1, Data::sparse);
  const auto hundreds = tabulate(kManyTiles, [](std::size_t i) { return U64{i / 100}; });
  const Sizes offsets = reference::offsets_of_runs(zipped(reversed(bytes), hundreds));
  const auto items = random_items<U32>(kManyTiles);
  const Guarded<U32> totals(q, offsets.size() - 1);
  const Guarded<U8> first(q, offsets.size() - 1);
  const Guarded<U64> second(q, offsets.size() - 1);
  const auto keys = up::zip(up::reverse(q.upload(bytes)), up::iota(kManyTiles) / 100);
  up::reduce(q, up::by_key(q.upload(items), keys, up::zip(first.buffer(), second.buffer())), totals.buffer(), kMix);
  EXPECT_TRUE(totals.holds(reference::reduce_by_offsets(items, offsets, kMix)));
  EXPECT_TRUE(first.holds(first_keys(reversed(bytes), offsets)));
  EXPECT_TRUE(second.holds(first_keys(hundreds, offsets)));
}

DEVICE_TEST(ByKey, FloatKeysCompareAsNumbers) {
  const auto keys = q.upload<float>({0.0F, -0.0F, NAN, NAN, 1, 1});
  const Guarded<I32> y(q, 6);
  up::inclusive_scan(q, up::by_key(q.upload(std::vector<I32>(6, 1)), keys), y.buffer());
  EXPECT_TRUE(y.holds({1, 2, 1, 1, 1, 2}));
}

DEVICE_TEST(ByKey, EncodesRunLengths) {
  const auto text = q.upload<char>({'a', 'a', 'a', 'b', 'a', 'a'});
  const Guarded<U32> lengths(q, 3);
  const Guarded<char> letters(q, 3);
  const auto runs = up::reduce(q, up::by_key(text != 0, text, letters.buffer()), lengths.buffer());
  EXPECT_EQ(up::evaluate(q, runs * 2).get(), 6U);
  EXPECT_TRUE(lengths.holds({3, 1, 2}));
  EXPECT_TRUE(letters.holds({'a', 'b', 'a'}));
}

}  // namespace
}  // namespace conformance
