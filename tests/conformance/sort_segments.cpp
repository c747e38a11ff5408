// Sorts of rows, columns, lines along an axis, and segments by offsets.

#include <vector>

#include "support/sorts.hpp"

namespace conformance {
namespace {

using Shapes = std::vector<Segments>;

Spreads spreads() { return {Spread::noise, Spread::few, Spread::skewed, Spread::noise, Spread::ones}; }

Shapes rows() {
  Shapes shapes = {Segments::rows(0, 5), Segments::rows(3, 50'257), Segments::rows(2, 70'001)};
  for (const std::size_t length : Sizes{1, 2, 3, 8, 17, 32, 33, 100, 256, 257, 1024, 1025, 4352, 4353, 17'408, 17'409})
    shapes.push_back(Segments::rows(3 + 20'000 / length, length));
  return shapes;
}

Shapes columns_and_axes() {
  return {Segments::columns(0, 4),          Segments::columns(1, 300),        Segments::columns(7, 3001),
          Segments::columns(300, 33),       Segments::columns(4353, 5),       Segments::columns(70'001, 2),
          Segments::along({3, 0, 5}, 1),    Segments::along({0, 3, 5}, 1),    Segments::along({37, 5, 101}, 0),
          Segments::along({37, 5, 101}, 1), Segments::along({37, 5, 101}, 2), Segments::along({2, 17'409, 3}, 1)};
}

/// One of each class, for the tests of other calls.
Shapes some_lines() {
  return {Segments::rows(1001, 9), Segments::rows(2, 70'001), Segments::along({3, 301, 7}, 1),
          Segments::columns(17'409, 3)};
}

Shapes ragged() {
  Sizes one_huge(3001, 2);
  one_huge[1234] = 200'003;
  Sizes mostly_empty(100'000, 0);
  for (std::size_t s = 7; s < mostly_empty.size(); s += 997) mostly_empty[s] = s % 300;
  Sizes edges = tile_edges();
  std::erase_if(edges,
                [](std::size_t length) { return length > 1025 && (length - 1) % 4352 > 0 && length % 4352 > 0; });
  const auto tiny = random_items<U64>(100'001, 1, Data::whole);
  Shapes shapes;
  for (const Sizes& lengths : {Sizes{}, Sizes{0}, Sizes{0, 0, 0}, Sizes{1}, Sizes{0, 5, 0, 0, 300, 0}, Sizes{70'001},
                               tiny, mostly_empty, one_huge, skewed_lengths(10'000), edges})
    shapes.push_back(Segments::by_offsets(lengths));
  return shapes;
}

template <class Key>
testing::AssertionResult sorts_lines(const up::Queue& q, const Shapes& shapes, Key key) {
  return for_all(shapes, spreads(), [&](const Segments& lines, Spread spread) {
    const auto items = keys<U32>(lines.size(), spread);
    return moves_both_ways(
        q, items, sorted_sources(lines, order_of(items, key)),
        [&](const up::Buffer<U32>& x, const up::Buffer<U32>& y) { up::sort(q, lines.lines(x), y, key); });
  });
}

template <class Key>
testing::AssertionResult sorts_ragged(const up::Queue& q, Key key) {
  return for_all(ragged(), spreads(), [&](const Segments& segments, Spread spread) {
    const auto items = keys<U32>(segments.size(), spread);
    const auto offsets = q.upload(segments.offsets());
    return moves_both_ways(
        q, items, sorted_sources(segments, order_of(items, key)),
        [&](const up::Buffer<U32>& x, const up::Buffer<U32>& y) { up::sort(q, up::by_offsets(x, offsets), y, key); });
  });
}

DEVICE_TEST(SortSegments, Rows) { EXPECT_TRUE(sorts_lines(q, rows(), kHighBits)); }

DEVICE_TEST(SortSegments, RowsOfWholeKeys) {
  NEEDS_EVERY_KERNEL(q);
  EXPECT_TRUE(sorts_lines(q, rows(), up::identity));
}

DEVICE_TEST(SortSegments, ColumnsAndAxes) { EXPECT_TRUE(sorts_lines(q, columns_and_axes(), kHighBits)); }

DEVICE_TEST(SortSegments, LinesByAComparison) { EXPECT_TRUE(sorts_lines(q, some_lines(), kByLastDigits)); }

DEVICE_TEST(SortSegments, Ragged) { EXPECT_TRUE(sorts_ragged(q, up::identity)); }

DEVICE_TEST(SortSegments, RaggedByAComparison) { EXPECT_TRUE(sorts_ragged(q, kByLastDigits)); }

DEVICE_TEST(SortSegments, ArgsortCountsWithinEachLine) {
  EXPECT_TRUE(for_all(some_lines(), {Spread::edges}, [&](const Segments& lines, Spread spread) {
    const auto items = keys<float>(lines.size(), spread);
    return gives_positions(q, sorted_positions(lines, order_of(items, up::descending)), [&](const up::Buffer<U32>& y) {
      up::argsort(q, lines.lines(q.upload(items)), y, up::descending);
    });
  }));
}

DEVICE_TEST(SortSegments, ArgsortCountsWithinEachSegmentInPlace) {
  EXPECT_TRUE(for_all(ragged(), spreads(), [&](const Segments& segments, Spread spread) {
    const auto items = keys<U32>(segments.size(), spread);
    return gives_positions(q, sorted_positions(segments, order_of(items)), [&](const up::Buffer<U32>& x) {
      q.write(x, items);
      up::argsort(q, up::by_offsets(x, q.upload(segments.offsets())), x);
    });
  }));
}

DEVICE_TEST(SortSegments, ValuesFollowTheKeysOfLines) {
  NEEDS_EVERY_KERNEL(q);
  EXPECT_TRUE(for_all(some_lines(), {Spread::edges}, [&](const Segments& lines, Spread spread) {
    return sorts_by_key(q, keys<I16>(lines.size(), spread), random_items<U64>(lines.size()), up::identity, lines,
                        [&](const up::Buffer<I16>& x) { return lines.lines(x); });
  }));
}

DEVICE_TEST(SortSegments, ValuesFollowTheKeysOfSegments) {
  EXPECT_TRUE(for_all(ragged(), {Spread::edges}, [&](const Segments& segments, Spread spread) {
    const auto offsets = up::cast<I64>(q.upload(segments.offsets()));
    return sorts_by_key(q, keys<float>(segments.size(), spread), random_items<U8>(segments.size()), up::descending,
                        segments, [&](const up::Buffer<float>& x) { return up::by_offsets(x, offsets); });
  }));
}

}  // namespace
}  // namespace conformance
