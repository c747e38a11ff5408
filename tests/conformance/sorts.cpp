// sort, sort_by_key and argsort of whole arrays: sizes, spreads, and fused inputs and outputs.

#include "support/sorts.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace conformance {
namespace {

// A few kernels on few items, as a simulator needs.

DEVICE_TEST(SortSmoke, Keys) {
  EXPECT_TRUE(for_all({50, 700}, {Spread::edges},
                      [&](std::size_t n, Spread spread) { return sorts(q, keys<float>(n, spread), up::identity); }));
}

DEVICE_TEST(SortSmoke, Merge) { EXPECT_TRUE(merges(q, keys<U32>(1500, Spread::noise), 601, kByLastDigits)); }

DEVICE_TEST(SortSmoke, Partition) {
  EXPECT_TRUE(partitions(q, keys<U32>(1500, Spread::noise), [](auto v) { return v % 3U == 0U; }));
}

DEVICE_TEST(Sorts, KeysOfEverySize) {
  EXPECT_TRUE(for_all(tile_edges(), {Spread::noise},
                      [&](std::size_t n, Spread spread) { return sorts(q, keys<U32>(n, spread), up::identity); }));
}

DEVICE_TEST(Sorts, KeysOfEverySpread) {
  EXPECT_TRUE(for_all(some_tile_edges(1), all_spreads(),
                      [&](std::size_t n, Spread spread) { return sorts(q, keys<U32>(n, spread), up::identity); }));
}

testing::AssertionResult sorts_pairs(const up::Queue& q, const std::vector<U32>& items) {
  return sorts_by_key(q, items, random_items<U32>(items.size()), up::identity);
}

DEVICE_TEST(Sorts, PairsOfEverySize) {
  EXPECT_TRUE(for_all(tile_edges(), {Spread::skewed},
                      [&](std::size_t n, Spread spread) { return sorts_pairs(q, keys<U32>(n, spread)); }));
}

DEVICE_TEST(Sorts, PairsOfEverySpread) {
  EXPECT_TRUE(for_all(some_tile_edges(2), all_spreads(),
                      [&](std::size_t n, Spread spread) { return sorts_pairs(q, keys<U32>(n, spread)); }));
}

DEVICE_TEST(Sorts, ByAComparison) {
  const auto check = [&](std::size_t n, Spread spread) { return sorts(q, keys<U32>(n, spread), kByLastDigits); };
  EXPECT_TRUE(for_all(tile_edges(), {Spread::noise}, check));
  EXPECT_TRUE(for_all(some_tile_edges(3), {Spread::few, Spread::equal, Spread::rising}, check));
}

DEVICE_TEST(Sorts, Millions) {
  EXPECT_TRUE(sorts(q, keys<U32>((1 << 21) + 1, Spread::noise), up::identity));
  EXPECT_TRUE(sorts_pairs(q, keys<U32>(1'000'003, Spread::skewed)));
  EXPECT_TRUE(sorts_pairs(q, keys<U32>(2'500'001, Spread::all_but_one)));
  EXPECT_TRUE(sorts(q, keys<U32>(600'001, Spread::noise), kByLastDigits));
}

// A radix sort takes its largest tiles only when there are enough to fill the device twice over.
DEVICE_TEST(Sorts, EnoughForTheLargestTiles) {
  SKIP_UNLESS(is_full_run() || q.device().info().is_gpu, "too long without a GPU or --full");
  EXPECT_TRUE(sorts(q, keys<U32>(9'000'001, Spread::noise), up::identity));
  EXPECT_TRUE(sorts_pairs(q, keys<U32>(4'500'001, Spread::skewed)));
  EXPECT_TRUE(sorts(q, keys<U64>(4'500'001, Spread::noise), up::identity));
}

/// Keeps only some bits of each key. A radix sort may skip the rest, which changes where each pass must write.
template <class T>
std::vector<T> varying_in(T mask, std::size_t count) {
  auto items = keys<T>(count, Spread::noise);
  for (T& item : items) item = (item & mask) | (static_cast<T>(0x9D3B'57E1'C2A4'6F18) & ~mask);
  return items;
}

DEVICE_TEST(Sorts, AnyNumberOfDigitsMayBeConstant) {
  for (const U32 mask : {0U, 0xFFU, 0xFF00'0000U, 0xFFFFU, 0xFF'00FFU, 0xFF'FFFFU, 0xFFFF'00FFU, ~0U, 0x8000'0001U}) {
    EXPECT_TRUE(sorts(q, varying_in(mask, radix_size()), up::identity)) << std::hex << mask;
    EXPECT_TRUE(sorts_pairs(q, varying_in(mask, radix_size()))) << std::hex << mask;
  }
  for (const U64 mask : std::vector<U64>{0, 0xF'FFFF, 0xFF00'0000'0000'00FF, 0xFF'FFFF'FFFF, ~U64{0} << 8, ~U64{0}})
    EXPECT_TRUE(sorts(q, varying_in(mask, radix_size(8)), up::identity)) << std::hex << mask;
}

// No sample of the keys would show it.
DEVICE_TEST(Sorts, ADigitMayVaryInOneKey) {
  for (const std::size_t place : Sizes{0, 40'961, kManyTiles - 1}) {
    auto items = varying_in(0xFFU, kManyTiles);
    items[place] ^= 0x8001'0000U;
    EXPECT_TRUE(sorts(q, items, up::identity)) << place;
  }
}

// A CPU counts keys that have up to 2048 values. Only the last key here is the greatest.
DEVICE_TEST(Sorts, KeysOfANarrowRange) {
  for (const U32 values : {1U, 2U, 2048U, 2049U, 100'000U}) {
    auto items = keys<U32>(5003, Spread::noise);
    for (U32& item : items) item = 4'000'000'000U + item % std::min(values, 2047U);
    items.back() = 4'000'000'000U + values - 1;
    EXPECT_TRUE(sorts_pairs(q, items)) << values;
  }
}

// Each cluster is a bucket that needs a second split, for which a CPU's thread takes the same scratch memory.
DEVICE_TEST(Sorts, KeysInClusters) {
  for (const U32 mask : {0xF800'07FFU, 0xF80F'FFFFU}) {
    const auto items = varying_in(mask, 300'007);
    EXPECT_TRUE(sorts_pairs(q, items)) << std::hex << mask;
    EXPECT_TRUE(takes_top(q, items, {200'003}, kHighBits)) << std::hex << mask;
  }
}

DEVICE_TEST(Sorts, DescendingKeepsTiesInOrder) {
  EXPECT_TRUE(gives_positions(
      q, {2, 0, 1}, [&](const up::Buffer<U32>& y) { up::argsort(q, q.upload<U32>({1, 1, 2}), y, up::descending); }));
  EXPECT_TRUE(for_all(some_tile_edges(4), {Spread::noise, Spread::few, Spread::zeros, Spread::ones},
                      [&](std::size_t n, Spread spread) { return argsorts(q, keys<U32>(n, spread), up::descending); }));
}

/// Runs `check(items, their sources by kHighBits)` for merge passes and for a radix sort.
testing::AssertionResult for_each_class(
    const std::function<testing::AssertionResult(const std::vector<U32>&, const Sizes&)>& check) {
  return for_all({17'409, radix_size()}, {Spread::skewed}, [&](std::size_t n, Spread spread) {
    const auto items = keys<U32>(n, spread);
    return check(items, sorted_sources(whole(n), order_of(items, kHighBits)));
  });
}

DEVICE_TEST(SortFusion, MisalignedAndBackwards) {
  EXPECT_TRUE(for_each_class([&](const std::vector<U32>& items, const Sizes& sources) {
    const auto x = Exact<U32>::copy_of(q, reversed(items), 2);
    const Exact<U32> y(q, items.size(), 1);
    up::sort(q, up::reverse(x.buffer()), up::reverse(y.buffer()), kHighBits);
    if (auto result = y.holds(items, reversed(sources)); !result) return result;
    up::sort(q, up::reverse(x.buffer()), up::reverse(x.buffer()), kHighBits);
    return x.holds(items, reversed(sources)) << ", in place";
  }));
}

// A sort keeps items in its output between passes, where they fit. Here one output is too narrow, and one is wider.
DEVICE_TEST(SortFusion, OutputsThatConvert) {
  EXPECT_TRUE(for_each_class([&](const std::vector<U32>& items, const Sizes& sources) {
    const std::size_t n = items.size();
    const Guarded<U8> low(q, n, 3);
    const Guarded<float> from(q, n, 1);
    up::sort(q, up::zip(q.upload(items), up::iota<U32>(n)), up::zip(low.buffer(), from.buffer()),
             [](auto v, auto /*index*/) { return kHighBits(v); });
    if (auto result = low.holds(converted<U8>(gathered(items, sources))); !result) return result;
    return from.holds(converted<float>(sources));
  }));
}

// The function must be applied once, though its results go to the memory that it reads.
DEVICE_TEST(SortFusion, ATransformInPlace) {
  EXPECT_TRUE(for_each_class([&](const std::vector<U32>& items, const Sizes& sources) {
    const auto x = Exact<U32>::copy_of(q, tabulate(items.size(), [&](std::size_t i) { return items[i] - 77'777; }));
    up::sort(q, up::transform(x.buffer(), [](auto v) { return v + 77'777U; }), x.buffer(), kHighBits);
    return x.holds(items, sources);
  }));
}

DEVICE_TEST(SortFusion, OutputsThatSwapTheInputs) {
  EXPECT_TRUE(for_each_class([&](const std::vector<U32>& items, const Sizes& sources) {
    const auto values = random_items<U32>(items.size());
    const auto x = Exact<U32>::copy_of(q, items);
    const auto v = Exact<U32>::copy_of(q, values);
    up::sort_by_key(q, x.buffer(), v.buffer(), v.buffer(), x.buffer(), kHighBits);
    if (auto result = v.holds(items, sources); !result) return result;
    return x.holds(values, sources);
  }));
}

DEVICE_TEST(SortFusion, DiscardedKeysAndWiderValues) {
  EXPECT_TRUE(for_each_class([&](const std::vector<U32>& items, const Sizes& sources) {
    const auto x = Exact<U32>::copy_of(q, items);
    const Guarded<U64> from(q, items.size());
    up::sort_by_key(q, x.buffer(), up::iota<U32>(items.size()), up::discard, from.buffer(), kHighBits);
    if (auto result = from.holds(sources); !result) return result;
    return x.holds(items);
  }));
}

DEVICE_TEST(SortFusion, ASinkGetsEachPositionOnce) {
  EXPECT_TRUE(for_each_class([&](const std::vector<U32>& items, const Sizes& sources) {
    const auto visits = Guarded<U32>::copy_of(q, std::vector<U32>(items.size()));
    const Exact<U32> y(q, items.size());
    const auto visit = [&](auto i, auto v) {
      up::atomic_add(visits.buffer(), i, 1);
      up::store(y.buffer(), i, v);
    };
    up::sort(q, q.upload(items), up::sink(visit), kHighBits);
    if (auto result = visits.holds(std::vector<U32>(items.size(), 1)); !result) return result << ", of the visits";
    return y.holds(items, sources);
  }));
}

}  // namespace
}  // namespace conformance
