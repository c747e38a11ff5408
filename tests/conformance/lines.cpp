// Rows, columns and lines along an axis. Each has the bits that it would have as an array of its own.

#include <array>
#include <cmath>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Lines, RowsFollowTheTree) {
  const auto rows = Segments::rows;
  EXPECT_TRUE(
      all_follow_the_tree(q, {rows(50'001, 3), rows(30'001, 4), rows(7, 5), rows(9001, 2), rows(3001, 32), rows(3, 31),
                              rows(1501, 100), rows(301, 1000), rows(2, 1024), rows(131, 1025), rows(41, 5000),
                              rows(3, 8192), rows(19, 8193), rows(7, 20'000), rows(3, 70'001), rows(2, 300'000)}));
}

DEVICE_TEST(Lines, ColumnsFollowTheTree) {
  const auto columns = Segments::columns;
  EXPECT_TRUE(all_follow_the_tree(q, {columns(70'001, 3), columns(50'000, 2), columns(20'001, 16), columns(7, 5),
                                      columns(4097, 33), columns(1, 8), columns(301, 1024), columns(3, 70'001)}));
}

template <class T>
void expect_columns_scanned(const up::Queue& q) {
  const auto mix = [](auto a, auto b) { return up::cast<T>(3U * a - b); };
  for (const Segments& lines : {Segments::columns(30'001, 3), Segments::columns(1001, 200)}) {
    const auto items = random_items<T>(lines.size());
    const auto x = q.upload(items);
    const Guarded<T> y(q, items.size());
    up::inclusive_scan(q, lines.lines(x), y.buffer(), mix);
    EXPECT_TRUE(y.holds(lines.expected(Form::inclusive, items, mix))) << lines.describe();
    up::inclusive_scan(q, lines.lines(up::reverse(x)), y.buffer(), mix);
    EXPECT_TRUE(y.holds(lines.expected(Form::inclusive, reversed(items), mix))) << lines.describe();
  }
}

// A GPU moves several items at once, which here may be of two rows, or go past the last.
DEVICE_TEST(Lines, ColumnsOfItemsOfOtherSizes) {
  expect_columns_scanned<U8>(q);
  expect_columns_scanned<U16>(q);
  expect_columns_scanned<U64>(q);
}

DEVICE_TEST(Lines, EveryAxisFollowsTheTree) {
  std::vector<Segments> shapes;
  for (const Sizes& extents : {Sizes{37, 130, 33}, Sizes{3, 1, 1025, 16}}) {
    for (std::size_t axis = 0; axis < extents.size(); ++axis) shapes.push_back(Segments::along(extents, axis));
  }
  EXPECT_TRUE(all_follow_the_tree(q, shapes));
}

DEVICE_TEST(Lines, RowsOfEveryClass) {
  NEEDS_EVERY_KERNEL(q);
  Sizes lengths = boundary_sizes(10'000);
  std::erase(lengths, 0);
  lengths.insert(lengths.end(), {12, 24, 48, 100, 200, 500, 1000, 5000, 20'000, 65'536, 70'001, 300'000});
  std::vector<Segments> shapes;
  for (const std::size_t length : lengths) {
    for (const std::size_t height : Sizes{1, 3, 200'000 / length + 4}) shapes.push_back(Segments::rows(height, length));
  }
  // Long rows, yet enough of them for each to go to one work-group or thread.
  shapes.insert(shapes.end(), {Segments::rows(1201, 1025), Segments::rows(601, 5000), Segments::rows(300, 9001)});
  EXPECT_TRUE(all_follow_the_tree(q, shapes));
}

DEVICE_TEST(Lines, ColumnsOfEveryClass) {
  NEEDS_EVERY_KERNEL(q);
  std::vector<Segments> shapes;
  for (const std::size_t width : Sizes{1, 2, 3, 4, 5, 8, 16, 31, 32, 33, 100, 1024, 1025, 20'000}) {
    for (const std::size_t height : Sizes{1, 2, 7, 32, 33, 257, 1024, 8193, 500'000 / width}) {
      if (height * width <= 1'100'000) shapes.push_back(Segments::columns(height, width));
    }
  }
  for (const Sizes& extents : {Sizes{1000}, Sizes{5000, 7, 3}, Sizes{3, 20'001, 4}, Sizes{5, 64, 6, 100}}) {
    for (std::size_t axis = 0; axis < extents.size(); ++axis) shapes.push_back(Segments::along(extents, axis));
  }
  EXPECT_TRUE(all_follow_the_tree(q, shapes));
}

DEVICE_TEST(Lines, MoreRowsThanAGridIsHigh) {
  const std::vector<U32> ones(70'000, 1);
  const Guarded<U32> y(q, ones.size());
  up::inclusive_scan(q, up::rows(q.upload(ones), 1), y.buffer(), kMix);
  EXPECT_TRUE(y.holds(ones));
}

DEVICE_TEST(Lines, AreRowMajor) {
  const auto x = q.upload<I32>({1, 2, 3, 4, 5, 6});
  const Guarded<I32> y(q, 6);
  up::exclusive_scan(q, up::rows(x, 3), y.buffer());
  EXPECT_TRUE(y.holds({0, 1, 3, 0, 4, 9}));
  up::exclusive_scan(q, up::along(x, {2, 3}, 1), y.buffer());
  EXPECT_TRUE(y.holds({0, 1, 3, 0, 4, 9}));

  const Guarded<I32> totals(q, 3);
  const auto init = up::reduce(q, x);
  up::reduce(q, up::columns(x, 3), totals.buffer(), up::plus, init);
  EXPECT_TRUE(totals.holds({26, 28, 30}));
  up::reduce(q, up::along(x, std::array<std::size_t, 3>{1, 2, 3}, 1), totals.buffer(), up::plus, init);
  EXPECT_TRUE(totals.holds({26, 28, 30}));
}

DEVICE_TEST(Lines, OfNoItemsReduceToInitOrTheIdentity) {
  EXPECT_TRUE(all_follow_the_tree(q, {Segments::along({3, 0, 5}, 1), Segments::along({70'000, 0}, 1),
                                      Segments::along({0}, 0), Segments::columns(0, 5)}));
  const Guarded<float> y(q, 6);
  up::reduce(q, up::along(q.allocate<float>(0), {2, 0, 3}, 1), y.buffer(), up::min);
  EXPECT_TRUE(y.holds(std::vector(6, INFINITY)));
}

DEVICE_TEST(Lines, NoLinesWriteNothing) {
  EXPECT_TRUE(all_follow_the_tree(q, {Segments::rows(0, 5), Segments::along({3, 4, 0}, 1),
                                      Segments::along({0, 4, 3}, 1), Segments::along({0, 0}, 0)}));
}

}  // namespace
}  // namespace conformance
