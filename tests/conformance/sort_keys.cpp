// What a sort may order by: each type of number, tuples and structs, and what a key function captures.

#include <bit>
#include <functional>
#include <limits>
#include <tuple>
#include <vector>

#include "support/sorts.hpp"

namespace conformance {
namespace {

template <class T, class Key = std::less<>>
testing::AssertionResult sorts_type(const up::Queue& q, Key key = {}) {
  return for_all(class_sizes(q, sizeof(T)), {Spread::noise, Spread::edges},
                 [&](std::size_t n, Spread spread) { return sorts(q, keys<T>(n, spread), key); });
}

DEVICE_TEST(SortKeys, OfOneByte) {
  const auto x = Guarded<I8>::copy_of(q, {-1, 0, -128});
  up::sort(q, x.buffer(), x.buffer(), std::less{});
  EXPECT_TRUE(x.holds({-128, -1, 0}));
  EXPECT_TRUE(sorts_type<I8>(q));
  EXPECT_TRUE(sorts_type<U8>(q, up::descending));
  EXPECT_TRUE(sorts_type<char>(q));
  EXPECT_TRUE(sorts_type<bool>(q, std::greater{}));
}

DEVICE_TEST(SortKeys, WiderIntegers) {
  EXPECT_TRUE(sorts_type<I16>(q, std::ranges::greater{}));
  EXPECT_TRUE(sorts_type<U16>(q));
  EXPECT_TRUE(sorts_type<I32>(q));
  EXPECT_TRUE(sorts_type<I64>(q, std::greater<I64>{}));  // NOLINT(modernize-use-transparent-functors)
}

DEVICE_TEST(SortKeys, ShortFloats) {
  EXPECT_TRUE(sorts_type<up::half>(q));
  EXPECT_TRUE(sorts_type<up::bfloat16>(q, up::descending));
}

DEVICE_TEST(SortKeys, Floats) {
  const auto floats = [](const std::vector<U32>& bits) {
    return tabulate(bits.size(), [&](std::size_t i) { return std::bit_cast<float>(bits[i]); });
  };
  // +0, -0, -NaN, 1, NaN
  const auto items = floats({0, 0x8000'0000, 0xFFC0'0001, 0x3F80'0000, 0x7F80'0002});
  const auto x = Exact<float>::copy_of(q, items);
  up::sort(q, x.buffer(), x.buffer(), std::less{});
  EXPECT_TRUE(x.holds(items, {0, 1, 3, 2, 4}));
  EXPECT_TRUE(sorts_type<float>(q));
  EXPECT_TRUE(sorts_type<float>(q, up::descending));
}

DEVICE_TEST(SortKeys, Doubles) {
  NEEDS_DOUBLE(q);
  EXPECT_TRUE(sorts_type<double>(q));
}

// They tie with whatever fills the rest of a tile, and differ from it.
DEVICE_TEST(SortKeys, NansAreNotPadding) {
  for (const std::size_t tile : Sizes{256, 512, 4096, 4352, 8192, 8704, 17'408, 32'768, 98'304}) {
    const auto nan = [](std::size_t i) { return std::bit_cast<float>(static_cast<U32>(0x7FFF'FFFF - i + (i << 31))); };
    EXPECT_TRUE(sorts(q, tabulate(tile + 1, nan), std::less{})) << tile;
  }
}

struct Colour {
  U8 red;
  I8 green;
  U8 blue;
};
UPSWEEP_STRUCT(Colour, red, green, blue);

/// Its fields are not registered in the order of their places.
struct Fields {
  I64 wide;
  U64 unsigned_wide;
  float real;
  I32 whole;
  up::half brief;
  U16 narrow;
  Colour colour;
  I8 tiny;
  U64 last;
};
UPSWEEP_STRUCT(Fields, tiny, wide, colour, real, unsigned_wide, brief, whole, last, narrow);
static_assert(sizeof(Fields) == 40);

template <class Key>
testing::AssertionResult argsorts_fields(const up::Queue& q, const Sizes& sizes, Key key) {
  return for_all(sizes, {Spread::near_copies},
                 [&](std::size_t n, Spread spread) { return argsorts(q, keys<Fields>(n, spread), key); });
}

DEVICE_TEST(SortKeys, OfThreeBytes) { EXPECT_TRUE(sorts_type<Colour>(q)); }

DEVICE_TEST(SortKeys, OfFiveBytes) {
  EXPECT_TRUE(argsorts_fields(q, class_sizes(q, 5), [](auto f) { return std::tuple(f.tiny, up::descending(f.real)); }));
}

DEVICE_TEST(SortKeys, OfNineBytes) {
  EXPECT_TRUE(
      argsorts_fields(q, class_sizes(q, 9), [](auto f) { return std::pair(up::descending(f.wide), f.tiny < 0); }));
}

DEVICE_TEST(SortKeys, OfThirteenBytes) {
  const Sizes sizes = class_sizes(q, q.device().info().is_gpu ? 13 : 4);
  EXPECT_TRUE(argsorts_fields(
      q, sizes, [](auto f) { return up::descending(std::tuple(f.brief, up::descending(f.wide), f.colour)); }));
}

DEVICE_TEST(SortKeys, OfSeventeenBytes) {
  EXPECT_TRUE(argsorts_fields(q, class_sizes(q), [](auto f) {
    return std::tuple(f.real, std::tuple(f.tiny, f.unsigned_wide), up::descending(f.whole));
  }));
}

DEVICE_TEST(SortKeys, OfFortyBytes) {
  EXPECT_TRUE(argsorts_fields(q, {201, 20'001}, up::descending));
  EXPECT_TRUE(for_all({201, 20'001}, {Spread::near_copies},
                      [&](std::size_t n, Spread spread) { return sorts(q, keys<Fields>(n, spread), up::identity); }));
}

DEVICE_TEST(SortKeys, ThatPointToTheirItem) {
  const auto x = q.upload<int>({3, 1, 2, 1});
  const auto y = q.upload<int>({0, 5, 0, 4});
  const auto both = up::zip(x, y);
  up::sort(q, both, both, [](const auto& a, const auto& b) { return std::tie(b, a); });
  EXPECT_EQ(q.download(x), (std::vector{2, 3, 1, 1}));
  up::sort(q, both, both, [](const auto& a, const auto& b) { return up::descending(std::tie(a, b)); });
  EXPECT_EQ(q.download(y), (std::vector{0, 0, 5, 4}));
}

DEVICE_TEST(SortKeys, AZipIsATuple) {
  EXPECT_TRUE(for_all(class_sizes(q), {Spread::edges}, [&](std::size_t n, Spread spread) {
    const auto first = keys<I16>(n, spread);
    const auto second = keys<I64>(n, spread, 1);
    const auto both = zipped(first, second);
    const Sizes sources = sorted_sources(whole(n), order_of(both));
    const auto x = Exact<I16>::copy_of(q, first);
    const auto y = Exact<I64>::copy_of(q, second);
    up::sort(q, up::zip(x.buffer(), y.buffer()), up::zip(x.buffer(), y.buffer()));
    if (auto result = x.holds(first, sources); !result) return result;
    return y.holds(second, sources);
  }));
}

DEVICE_TEST(SortKeys, GatheredFromABuffer) {
  // No index is 0, and each is checked, so a key that is taken of padding is an error.
  EXPECT_TRUE(for_all(class_sizes(q), {Spread::edges}, [&](std::size_t n, Spread spread) {
    const auto scores = keys<float>(1000, spread);
    const auto table = q.upload(scores);
    const Move<U32> by_score = [&](const up::Buffer<U32>& x, const up::Buffer<U32>& y) {
      up::sort(q, x, y, [&](auto id) { return table[id - 1U]; });
    };
    auto ids = random_items<U32>(n);
    for (U32& id : ids) id = id % 1000 + 1;
    const Sizes sources = sorted_sources(whole(n), order_of(ids, [&](U32 id) { return scores[id - 1]; }));
    if (auto result = moves_both_ways(q, ids, sources, by_score); !result) return result;

    ids[n - 1] = 1235;
    const Guarded<U32> y(q, n);
    by_score(q.upload(ids), y.buffer());
    if (auto result = fails_with(up::Errc::out_of_range, {"sort", "1234", "1000"}, [&] { q.finish(); }); !result)
      return result;
    return y.holds(q.download(y.buffer()));
  }));
}

DEVICE_TEST(SortKeys, AComparisonThatGathers) {
  EXPECT_TRUE(for_all(class_sizes(q), {Spread::few}, [&](std::size_t n, Spread spread) {
    const auto scores = keys<I32>(n, spread);
    const auto table = q.upload(scores);
    return gives_positions(q, sorted_positions(whole(n), order_of(scores)), [&](const up::Buffer<U32>& y) {
      up::argsort(q, up::iota<U32>(n) + 1U, y,
                  up::compare([&](auto a, auto b) { return table[a - 1U] < table[b - 1U]; }));
    });
  }));
}

DEVICE_TEST(SortKeys, WithACapturedNumberAndScalar) {
  EXPECT_TRUE(for_all(class_sizes(q), {Spread::noise}, [&](std::size_t n, Spread spread) {
    const auto items = keys<U32>(n, spread);
    const U32 shift = static_cast<U32>(n % 23);
    const U32 most = reference::reduce(items, reference::max);
    const Sizes sources = sorted_sources(whole(n), order_of(items, [&](U32 v) { return (most - v) >> shift; }));
    return moves_both_ways(q, items, sources, [&](const up::Buffer<U32>& x, const up::Buffer<U32>& y) {
      const auto greatest = up::reduce(q, x, up::max);
      up::sort(q, x, y, [&](auto v) { return (greatest - v) >> shift; });
    });
  }));
}

}  // namespace
}  // namespace conformance
