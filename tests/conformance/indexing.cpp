// Reads and stores by index, and what happens when an index is out of range.

#include <limits>
#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

/// Whether the work that `call` submits is reported as out of range, once.
testing::AssertionResult is_out_of_range(const up::Queue& q, const std::function<void()>& call) {
  auto result = fails_with(up::Errc::out_of_range, {q.device().id(), "index"}, [&] {
    call();
    q.finish();
  });
  q.finish();
  return result;
}

/// Indices that miss a buffer of three. Some would hit it if cut to 32 bits, or scaled to bytes in 64.
std::vector<I64> bad_indices() {
  return {3, -1, (I64{1} << 32) + 1, I64{1} << 62, std::numeric_limits<I64>::lowest(), std::numeric_limits<I64>::max()};
}

DEVICE_TEST(Indexing, GatherOfEachWidth) {
  const auto indices = random_items<U16>(kManyTiles);
  const auto flags = random_items<bool>(65'536);
  const auto shorts = random_items<I16>(65'536);
  const auto floats = random_items<float>(65'536);
  const auto longs = random_items<U64>(65'536);
  const auto a = q.upload(flags);
  const auto b = Guarded<I16>::copy_of(q, shorts, 1);
  const auto c = q.upload(floats);
  const auto d = q.upload(longs);
  const Guarded<bool> w(q, kManyTiles);
  const Guarded<I16> x(q, kManyTiles);
  const Guarded<float> y(q, kManyTiles);
  const Guarded<U64> z(q, kManyTiles);
  up::map(q, q.upload(indices), up::zip(w.buffer(), x.buffer(), y.buffer(), z.buffer()),
          [&](auto i) { return std::tuple(a[i], b.buffer()[i], c[i], d[i] + d[5]); });
  EXPECT_TRUE(w.holds(tabulate(kManyTiles, [&](std::size_t i) -> bool { return flags[indices[i]]; })));
  EXPECT_TRUE(x.holds(tabulate(kManyTiles, [&](std::size_t i) { return shorts[indices[i]]; })));
  EXPECT_TRUE(y.holds(tabulate(kManyTiles, [&](std::size_t i) { return floats[indices[i]]; })));
  EXPECT_TRUE(z.holds(tabulate(kManyTiles, [&](std::size_t i) { return longs[indices[i]] + longs[5]; })));
}

DEVICE_TEST(Indexing, StoresOfBytesLeaveTheirNeighbours) {
  const auto target = [](auto i) { return i * 7919 % kManyTiles; };  // a permutation
  const Guarded<U8> y(q, kManyTiles, 1);
  up::for_each(q, kManyTiles, [&](auto i) { up::store(y.buffer(), target(i), i, i % 3 != 0); });
  auto want = Guarded<U8>::sentinels(kManyTiles);
  for (std::size_t i = 0; i < kManyTiles; ++i) {
    if (i % 3 != 0) want[target(i)] = static_cast<U8>(i);
  }
  EXPECT_TRUE(y.holds(want));
}

DEVICE_TEST(Indexing, ForEachAndMapRunOnceAnItem) {
  for (const std::size_t n : boundary_sizes(kManyTiles)) {
    const auto counts = Guarded<I32>::copy_of(q, std::vector<I32>(n));
    const auto count = [&](auto i) {
      up::store(counts.buffer(), i, counts.buffer()[i] + 1);
      return i;
    };
    up::for_each(q, n, count);
    up::map(q, up::iota(n), up::discard, count);
    ASSERT_TRUE(counts.holds(std::vector(n, 2)));
  }
}

DEVICE_TEST(Indexing, ReadsAndStoresKeepTheirOrder) {
  const auto items = random_items<U32>(kManyTiles);
  const auto x = Guarded<U32>::copy_of(q, items);
  const Guarded<U32> y(q, kManyTiles);
  const auto own_index = q.upload(tabulate(kManyTiles, [](std::size_t i) { return i; }));
  const auto alias = x.buffer().slice(0, kManyTiles);
  up::for_each(q, kManyTiles, [&](auto i) {
    const auto before = x.buffer()[i];
    up::store(alias, own_index[i], before + 1);
    const auto after = x.buffer()[i];
    up::store(x.buffer(), i, after * 2);
    up::store(y.buffer(), i, before ^ alias[own_index[i]]);
  });
  EXPECT_TRUE(x.holds(tabulate(kManyTiles, [&](std::size_t i) { return (items[i] + 1) * 2; })));
  EXPECT_TRUE(y.holds(tabulate(kManyTiles, [&](std::size_t i) { return items[i] ^ ((items[i] + 1) * 2); })));
}

DEVICE_TEST(Indexing, ABadReadGivesZero) {
  const auto table = Guarded<I32>::copy_of(q, {10, 20, 30});
  for (const I64 bad : bad_indices()) {
    const Guarded<I32> y(q, 3);
    const auto indices = q.upload({I64{2}, bad, I64{0}});
    EXPECT_TRUE(is_out_of_range(q, [&] { up::map(q, indices, y.buffer(), [&](auto i) { return table.buffer()[i]; }); }))
        << bad;
    EXPECT_TRUE(y.holds({30, 0, 10})) << bad;
  }
}

DEVICE_TEST(Indexing, ABadStoreTouchesNothing) {
  for (const I64 bad : bad_indices()) {
    const auto y = Guarded<I32>::copy_of(q, {0, 0, 0});
    const auto indices = q.upload({I64{2}, bad});
    EXPECT_TRUE(is_out_of_range(q, [&] { up::for_each(q, 2, [&](auto i) { up::store(y.buffer(), indices[i], 7); }); }))
        << bad;
    EXPECT_TRUE(y.holds({0, 0, 7})) << bad;
  }
}

DEVICE_TEST(Indexing, TheItemsOwnIndexIsCheckedToo) {
  const auto items = random_items<I32>(kManyTiles);
  const auto x = q.upload(items);
  const Guarded<I32> y(q, kManyTiles - 1);
  EXPECT_TRUE(
      is_out_of_range(q, [&] { up::for_each(q, kManyTiles, [&](auto i) { up::store(y.buffer(), i, x[i]); }); }));
  EXPECT_TRUE(y.holds_part_of(items, 0));
}

DEVICE_TEST(Indexing, ANarrowNegativeIndexIsOutOfRange) {
  const auto table = q.upload(std::vector(256, 1));
  const Guarded<I32> y(q, 2);
  EXPECT_TRUE(
      is_out_of_range(q, [&] { up::map(q, q.upload({I8{-1}, I8{1}}), y.buffer(), [&](auto i) { return table[i]; }); }));
  EXPECT_TRUE(y.holds({0, 1}));
}

DEVICE_TEST(Indexing, AtOrAndAFalseMaskRaiseNoError) {
  const auto table = Guarded<I32>::copy_of(q, {10, 20, 30});
  const up::Buffer<I32> none;
  std::vector<I64> indices = bad_indices();
  indices.push_back(1);
  const Guarded<I32> y(q, indices.size());
  const auto marks = Guarded<I32>::copy_of(q, {0, 0, 0});
  up::map(q, q.upload(indices), y.buffer(), [&](auto i) {
    up::store(marks.buffer(), i, 1, i == 1);
    return table.buffer().at_or(i, -1) + none.at_or(i, 100);
  });
  EXPECT_TRUE(y.holds({99, 99, 99, 99, 99, 99, 120}));
  EXPECT_TRUE(marks.holds({0, 1, 0}));
}

DEVICE_TEST(Indexing, ABadReadThatNoResultNeedsIsNoError) {
  const auto table = q.upload({10});
  const auto pairs = up::transform(q.upload({5, 6, 7}), [&](auto v) { return std::tuple(v, table[v]); });
  const Guarded<I32> y(q, 3);
  up::map(q, pairs, up::zip(y.buffer(), up::discard));
  EXPECT_TRUE(y.holds({5, 6, 7}));
  up::inclusive_scan(q, pairs, up::zip(y.buffer(), up::discard));
  EXPECT_TRUE(y.holds({5, 11, 18}));
}

DEVICE_TEST(Indexing, AnExclusiveScanReadsItsLastItemOnlyForTheTotal) {
  const auto items = random_items<I32>(kManyTiles);
  const auto want = prefixes(0, reference::inclusive_scan(items));
  const auto x = q.upload(items);
  for (const std::size_t n : Sizes{1, 2, 32, 1000, 16'384, 16'385, kManyTiles}) {
    const auto table = x.slice(0, n - 1);
    const auto in = up::transform(up::iota(n), [&](auto i) { return table[i]; });
    const Guarded<I32> y(q, n);
    up::exclusive_scan(q, in, y.buffer());
    EXPECT_TRUE(y.holds_part_of(want, 0));
    EXPECT_TRUE(is_out_of_range(q, [&] { up::exclusive_scan(q, in, q.allocate<I32>(n + 1)); })) << n;
    EXPECT_TRUE(is_out_of_range(q, [&] { std::ignore = up::reduce(q, in); })) << n;
  }
}

DEVICE_TEST(Indexing, EachKindOfWaitThrowsAndOnlyOnItsOwnQueue) {
  const auto x = q.upload({1, 2, 3});
  const auto total = up::reduce(q, x);
  const up::Queue other(q.device());
  std::vector<I32> room(3);
  const std::vector<std::function<void()>> waits = {[&] { q.finish(); }, [&] { q.read(x, room); },
                                                    [&] { std::ignore = q.download(x); },
                                                    [&] { std::ignore = total.get(); }};
  for (const auto& wait : waits) {
    EXPECT_TRUE(fails_with(up::Errc::out_of_range, {}, [&] {
      up::for_each(q, 1, [&](auto i) { up::store(x, i + 3, 0); });
      EXPECT_NO_THROW(other.finish());
      wait();
    }));
    EXPECT_EQ(total.get(), 6);
  }
  EXPECT_TRUE(does_ordinary_work(q));
}

}  // namespace
}  // namespace conformance
