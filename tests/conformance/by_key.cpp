// Segments that are runs of equal keys.

#include <cmath>
#include <functional>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

/// The key of each run.
template <class K>
std::vector<K> first_keys(const std::vector<K>& keys, const Sizes& offsets) {
  return tabulate(offsets.size() - 1, [&](std::size_t run) { return keys[offsets[run]]; });
}

DEVICE_TEST(ByKey, FollowsTheTree) {
  Sizes boundaries = boundary_sizes(40'000);
  std::erase(boundaries, 0);
  std::vector<Segments> shapes = {Segments::by_key({}), Segments::by_key({1}), Segments::by_key(skewed_lengths(20'000)),
                                  Segments::by_key(boundaries), Segments::by_key(lengths_at_odd_starts())};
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

DEVICE_TEST(ByKey, ARunHasItsLastKeyAndWithATestItsFirst) {
  const auto keys = q.upload<float>({0.0F, -0.0F, 1, -0.0F, 0.0F});
  const Guarded<float> run_keys(q, 3);
  up::reduce(q, up::by_key(keys, keys, run_keys.buffer()), up::discard);
  EXPECT_TRUE(run_keys.holds({-0.0F, 1, 0.0F}));
  up::reduce(q, up::by_key(keys, keys, run_keys.buffer(), up::same_run(std::equal_to{})), up::discard);
  EXPECT_TRUE(run_keys.holds({0.0F, 1, -0.0F}));
}

// The test is neither symmetric nor transitive, so it must be given neighbours, in their order.
DEVICE_TEST(ByKey, ATestIsGivenOnlyNeighbours) {
  const auto keys = q.upload<I32>({0, 1, 2, 3});
  const auto joins = q.upload<I32>({1, 0, 1});
  const auto test =
      up::same_run([&](auto earlier, auto later) { return joins[earlier] > joins[later - earlier - 1] - 1; });
  const auto y = q.allocate<I32>(4);
  up::inclusive_scan(q, up::by_key(keys, keys, test), y, up::plus, 10);
  EXPECT_TRUE(same(q.download(y), std::vector<I32>{10, 11, 12, 15}));
  EXPECT_EQ(up::reduce(q, up::by_key(keys, keys, test), y).get(), 2U);
  EXPECT_TRUE(same(q.download(y.slice(0, 2)), std::vector<I32>{1, 5}));
}

DEVICE_TEST(ByKey, TakesATestOfNeighbours) {
  const auto rises_gently = [](auto earlier, auto later) { return later - earlier < 9U; };
  for (const Sizes& lengths : {Sizes{}, Sizes{1}, Sizes{70'001}, skewed_lengths(9000)}) {
    const Segments runs = Segments::by_key(lengths);
    const auto owners = runs.owners();
    const auto keys = tabulate(runs.size(), [&](std::size_t i) { return static_cast<U32>(5 * i) - 6 * owners[i]; });
    ASSERT_EQ(reference::offsets_of_runs(keys, rises_gently), runs.bounds());
    const auto items = random_items<U32>(runs.size());
    const auto x = q.upload(items);
    const Guarded<U32> totals(q, runs.count());
    const Guarded<U32> run_keys(q, runs.count());
    const auto test = up::same_run(rises_gently);
    EXPECT_EQ(up::reduce(q, up::by_key(x, q.upload(keys), run_keys.buffer(), test), totals.buffer(), kMix).get(),
              runs.count());
    EXPECT_TRUE(totals.holds(runs.expected(Form::reduce, items, kMix)));
    EXPECT_TRUE(run_keys.holds(first_keys(keys, runs.bounds())));

    const Guarded<U32> y(q, runs.size());
    up::exclusive_scan(q, up::by_key(x, q.upload(keys), test), y.buffer(), kMix, 7U);
    EXPECT_TRUE(y.holds(runs.expected(Form::exclusive, items, kMix, 7U)));
    up::inclusive_scan(q, up::by_key(x, q.upload(keys), test), y.buffer());
    EXPECT_TRUE(y.holds(runs.expected(Form::inclusive, items, reference::plus)));
  }
}

DEVICE_TEST(ByKey, AScanMayWriteOverItsKeys) {
  const Segments runs = Segments::by_key(skewed_lengths(20'000));
  const auto items = random_items<U32>(runs.size());
  const auto scans = [&](Form form, auto op, auto host_op) {
    const auto keys = Guarded<U32>::copy_of(q, runs.keys());
    fold(q, form, up::by_key(q.upload(items), keys.buffer()), keys.buffer(), op, 7U);
    return keys.holds(runs.expected(form, items, host_op, 7U));
  };
  EXPECT_TRUE(scans(Form::inclusive, up::plus, reference::plus));
  EXPECT_TRUE(scans(Form::exclusive, kMix, kMix));

  const auto both = Guarded<U32>::copy_of(q, runs.keys());
  up::exclusive_scan(q, up::by_key(both.buffer(), both.buffer()), both.buffer());
  EXPECT_TRUE(both.holds(runs.expected(Form::exclusive, runs.keys(), reference::plus)));
}

}  // namespace
}  // namespace conformance
