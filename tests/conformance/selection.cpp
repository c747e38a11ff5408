// top_k, nth_element and partition.

#include <tuple>
#include <vector>

#include "support/sorts.hpp"

namespace conformance {
namespace {

/// From here on, more than 1024 items are found by a radix select.
constexpr std::size_t kSelected = std::size_t{1} << 18;

Sizes ks(std::size_t length) { return {0, 1, 50, 1000, 1024, 1025, length / 2, length - 1, length}; }

Sizes ns(std::size_t count) { return {0, 1, 1023, 1024, count / 2, count - 2, count - 1}; }

Spreads spreads() { return {Spread::noise, Spread::rising, Spread::falling, Spread::few, Spread::zeros}; }

constexpr auto kFirst = [](auto first, auto /*second*/) { return first; };

/// Takes the top of each line, each with its place in the array.
testing::AssertionResult takes_top_of_lines(const up::Queue& q, const Segments& lines, const std::vector<float>& items,
                                            const Sizes& each_k) {
  const auto x = q.upload(items);
  const std::size_t length = lines.length(0);
  const Sizes all = top_sources(lines, length, order_of(items));
  for (const std::size_t k : each_k) {
    if (k > length) continue;
    const Segments out = lines.shortened(k);
    Sizes sources(out.size());
    for (std::size_t s = 0; s < lines.count(); ++s) {
      for (std::size_t i = 0; i < k; ++i) sources[out.place(s, i)] = all[lines.place(s, i)];
    }
    const Exact<float> best(q, out.size());
    auto result = gives_positions(q, sources, [&](const up::Buffer<U32>& where) {
      up::top_k(q, lines.lines(up::zip(x, up::iota<U32>(x.size()))), up::zip(best.buffer(), where), kFirst);
    });
    if (result) result = best.holds(items, sources);
    if (!result) return result << ", for k = " << k;
  }
  return testing::AssertionSuccess();
}

DEVICE_TEST(TopK, TiesAtTheCutGoToTheEarlier) {
  const auto x = q.upload<float>({5, 7, 5, 5});
  const Guarded<float> best(q, 2);
  EXPECT_TRUE(gives_positions(q, {1, 0}, [&](const up::Buffer<U32>& where) {
    up::top_k(q, up::zip(x, up::iota<U32>(4)), up::zip(best.buffer(), where), kFirst);
  }));
  EXPECT_TRUE(best.holds({7, 5}));
}

DEVICE_TEST(TopK, OfAWholeArray) {
  EXPECT_TRUE(for_all(some_tile_edges(5), spreads(), [&](std::size_t n, Spread spread) {
    return takes_top(q, keys<U32>(n, spread), ks(n), kHighBits);
  }));
}

DEVICE_TEST(TopK, OfALongArray) {
  const auto check = [&](std::size_t n, Spread spread) { return takes_top(q, keys<U32>(n, spread), ks(n), kHighBits); };
  EXPECT_TRUE(for_all({kSelected - 1, 1'000'003}, {Spread::noise}, check));
  EXPECT_TRUE(for_all({kSelected}, {Spread::rising, Spread::falling, Spread::skewed, Spread::zeros}, check));
}

DEVICE_TEST(TopK, NansComeFirst) {
  EXPECT_TRUE(for_all({201, kSelected + 1}, {Spread::edges, Spread::equal}, [&](std::size_t n, Spread spread) {
    return takes_top_of_lines(q, whole(n), keys<float>(n, spread), ks(n));
  }));
}

DEVICE_TEST(TopK, TheLeastByAComparison) {
  EXPECT_TRUE(for_all({201, 17'409, kSelected + 1}, {Spread::noise}, [&](std::size_t n, Spread spread) {
    return takes_top(q, keys<U32>(n, spread), ks(n), kByLastDigits);
  }));
}

DEVICE_TEST(TopK, OfRows) {
  for (const Segments& rows : {Segments::rows(700, 1), Segments::rows(301, 64), Segments::rows(9, 1025),
                               Segments::rows(5, 8705), Segments::rows(3, 50'257)}) {
    EXPECT_TRUE(for_all({rows.size()}, {Spread::edges, Spread::rising, Spread::falling, Spread::equal},
                        [&](std::size_t n, Spread spread) {
                          return takes_top_of_lines(q, rows, keys<float>(n, spread), ks(rows.length(0)));
                        }))
        << rows.describe();
  }
}

DEVICE_TEST(TopK, OfColumnsAndAxes) {
  EXPECT_TRUE(for_all({Segments::columns(60, 301), Segments::along({3, 2051, 5}, 1), Segments::columns(70'001, 2),
                       Segments::along({0, 60, 3}, 1)},
                      {Spread::edges, Spread::noise}, [&](const Segments& lines, Spread spread) {
                        return takes_top_of_lines(q, lines, keys<float>(lines.size(), spread), ks(lines.length(0)));
                      }));
}

DEVICE_TEST(NthElement, AtBothEndsAndBetween) {
  const auto check = [&](std::size_t n, Spread spread) { return finds_nth(q, keys<U32>(n, spread), ns(n), kHighBits); };
  EXPECT_TRUE(for_all(some_tile_edges(6), {Spread::noise, Spread::skewed}, check));
  EXPECT_TRUE(for_all({kSelected - 1}, {Spread::noise}, check));
  EXPECT_TRUE(for_all({kSelected}, {Spread::noise, Spread::skewed, Spread::all_but_one, Spread::ones}, check));
}

DEVICE_TEST(NthElement, KeepsTheBitsOfZerosAndNans) {
  EXPECT_TRUE(for_all({201, kSelected + 1}, {Spread::edges}, [&](std::size_t n, Spread spread) {
    return finds_nth(q, keys<up::half>(n, spread), tabulate(20, [&](std::size_t i) { return i * (n - 1) / 19; }),
                     up::descending);
  }));
}

DEVICE_TEST(NthElement, ByAKeyOfSeveralWords) {
  const auto key = [](auto v) { return std::tuple(v % 3U == 0U, up::descending(v >> 3), v & 4U); };
  EXPECT_TRUE(for_all({kSelected + 1}, {Spread::near_copies},
                      [&](std::size_t n, Spread spread) { return finds_nth(q, keys<U64>(n, spread), ns(n), key); }));
}

DEVICE_TEST(NthElement, IsAScalarForLaterCalls) {
  const auto items = keys<U32>(kSelected, Spread::noise);
  const auto x = q.upload(items);
  const auto median = up::nth_element(q, x, kSelected / 2, kHighBits);
  const U32 want = reference::nth_element(items, kSelected / 2, kHighBits);
  const Guarded<U32> y(q, kSelected);
  up::map(q, x - median, y.buffer());
  EXPECT_TRUE(y.holds(tabulate(kSelected, [&](std::size_t i) { return items[i] - want; })));
}

testing::AssertionResult partitions_at(const up::Queue& q, const std::vector<U32>& items, U32 limit) {
  return partitions(q, items, [limit](auto v) { return v < limit; }) << ", below " << limit;
}

DEVICE_TEST(Partition, OfEverySize) {
  Sizes sizes = tile_edges();
  sizes.push_back(2'000'003);
  EXPECT_TRUE(for_all(sizes, {Spread::noise},
                      [&](std::size_t n, Spread spread) { return partitions_at(q, keys<U32>(n, spread), 1U << 31); }));
}

DEVICE_TEST(Partition, WhereNoneOrFewOrAllPass) {
  for (const U32 limit : {0U, 1U << 20, 1U << 31, ~0U}) {
    EXPECT_TRUE(for_all(some_tile_edges(7), {Spread::noise, Spread::falling},
                        [&](std::size_t n, Spread spread) { return partitions_at(q, keys<U32>(n, spread), limit); }));
  }
}

DEVICE_TEST(Partition, AnyNumberButZeroPasses) {
  EXPECT_TRUE(partitions(q, keys<U16>(kManyTiles, Spread::noise), [](auto v) { return v & 0x100; }));
}

DEVICE_TEST(Partition, FromViewsToASink) {
  // No index is 0, and each is checked, so a test of padding is an error.
  const auto flags = random_items<bool>(kManyTiles);
  const auto table = q.upload(flags);
  const auto items = keys<up::half>(kManyTiles, Spread::noise);
  const auto want = parted_sources(kManyTiles, [&](std::size_t i) { return flags[i]; });
  const auto x = Exact<up::half>::copy_of(q, reversed(items), 1);
  const Exact<up::half> y(q, kManyTiles, 3);
  const auto visits = Guarded<U32>::copy_of(q, std::vector<U32>(kManyTiles));
  const auto visit = up::sink([&](auto i, auto id) { up::atomic_add(visits.buffer(), i, id); });
  const auto passed = up::partition(q, up::zip(up::reverse(x.buffer()), up::iota<U32>(kManyTiles) + 1U),
                                    up::zip(y.buffer(), visit), [&](auto /*v*/, auto id) { return table[id - 1U]; });
  EXPECT_EQ(passed.get(), want.second);
  EXPECT_TRUE(y.holds(items, want.first));
  EXPECT_TRUE(visits.holds(tabulate(kManyTiles, [&](std::size_t i) { return static_cast<U32>(want.first[i] + 1); })));
}

}  // namespace
}  // namespace conformance
