// The inputs that let a map see the row and the column of an item.

#include <utility>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

using Shapes = std::vector<std::pair<std::size_t, std::size_t>>;

/// Heights and lengths. Rows start at every place in a vector.
Shapes shapes() {
  return {{0, 5}, {1, 1}, {70'001, 1}, {1, 70'001}, {9001, 3}, {301, 4}, {211, 7}, {131, 1000}, {65, 1024}};
}

DEVICE_TEST(Matrices, GiveEachItemsRowAndColumn) {
  for (const auto& shape : shapes()) {
    const std::size_t height = shape.first;
    const std::size_t length = shape.second;
    const Guarded<U64> rows(q, height * length);
    const Guarded<U64> columns(q, height * length);
    up::map(q, up::zip(up::row_index(height, length), up::column_index(height, length)),
            up::zip(rows.buffer(), columns.buffer()));
    EXPECT_TRUE(rows.holds(tabulate(height * length, [&](std::size_t i) { return U64{i / length}; }))) << length;
    EXPECT_TRUE(columns.holds(tabulate(height * length, [&](std::size_t i) { return U64{i % length}; }))) << length;
  }
}

DEVICE_TEST(Matrices, RepeatValuesAlongRowsAndColumns) {
  for (const auto& shape : shapes()) {
    const std::size_t height = shape.first;
    const std::size_t length = shape.second;
    const auto items = random_items<U32>(height * length);
    const auto of_row = random_items<U32>(height, 2);
    const auto of_column = random_items<U8>(length, 3);
    const auto x = Guarded<U32>::copy_of(q, items);
    const auto by_row = up::per_row(q.upload(of_row), length);
    up::map(q, x.buffer() - by_row * up::per_column(q.upload(of_column), height), x.buffer());
    EXPECT_TRUE(x.holds(tabulate(items.size(), [&](std::size_t i) {
      return items[i] - of_row[i / length] * of_column[i % length];
    }))) << length;
  }
}

// Constant divisors of 75 and 600 share a multiplier, and so their first steps.
DEVICE_TEST(Matrices, QuotientsOfTheIndexShareSteps) {
  constexpr std::size_t kCount = 5003;
  const Guarded<U64> y(q, kCount);
  up::map(q, up::iota(kCount), y.buffer(), [](auto i) {
    const auto coarse = i / up::constant<U64{600}>;
    return coarse + i / up::constant<U64{75}>;
  });
  EXPECT_TRUE(y.holds(tabulate(kCount, [](std::size_t i) { return U64{i / 600 + i / 75}; })));
}

DEVICE_TEST(Matrices, AShiftedIndexGathers) {
  constexpr std::size_t kCount = 5003;
  const auto values = random_items<U32>(kCount / 64);
  const auto table = q.upload(values);
  const Guarded<U32> y(q, kCount);
  up::map(q, up::iota(kCount), y.buffer(),
          [&](auto i) { return table.at_or(i >> up::constant<6>, 9U) + up::cast<U32>(i); });
  EXPECT_TRUE(y.holds(tabulate(
      kCount, [&](std::size_t i) { return (i / 64 < values.size() ? values[i / 64] : 9U) + static_cast<U32>(i); })));
}

DEVICE_TEST(Matrices, NestAndReverse) {
  const auto values = random_items<U32>(11);
  const auto inner = up::per_row(up::reverse(q.upload(values)) + up::iota<U32>(11), 7);
  const Guarded<U32> y(q, 11 * 7 * 301);
  up::map(q, up::reverse(up::per_column(inner, 301)), y.buffer());
  EXPECT_TRUE(y.holds(reversed(tabulate(y.buffer().size(), [&](std::size_t i) {
    const std::size_t row = i / 7 % 11;
    return values[10 - row] + static_cast<U32>(row);
  }))));
}

DEVICE_TEST(Matrices, FuseIntoAReduceOfRows) {
  const Segments rows = Segments::rows(131, 1000);
  const auto items = random_items<U32>(rows.size());
  const auto x = q.upload(items);
  const auto maxima = q.allocate<U32>(131);
  const Guarded<U32> y(q, 131);
  up::reduce(q, up::rows(x, 1000), maxima, up::max);
  up::reduce(q, up::rows(x - up::per_row(maxima, 1000), 1000), y.buffer(), kMix);

  const auto want = rows.expected(Form::reduce, items, reference::max);
  const auto shifted = tabulate(items.size(), [&](std::size_t i) { return items[i] - want[i / 1000]; });
  EXPECT_TRUE(y.holds(rows.expected(Form::reduce, shifted, kMix)));
}

DEVICE_TEST(Matrices, GiveIndicesOfAnyType) {
  const Guarded<I32> y(q, 6);
  up::map(q, up::min(up::row_index<I32>(2, 3) - up::column_index<I32>(2, 3), 0), y.buffer());
  EXPECT_TRUE(y.holds({0, -1, -2, 0, 0, -1}));
}

}  // namespace
}  // namespace conformance
