// Sorts, searches, bins and groups through the C interface: what C++ has no form for, and bad input.

#include <cstdint>
#include <upsweep/half.hpp>

#include "support.hpp"

namespace bindings {
namespace {

using Ints = std::vector<int>;
using Longs = std::vector<std::int64_t>;

class Sorting : public Fixture {
 protected:
  upsweep_buffer* x = bind<int>("x", {30, 10, 50, 10, 40, 50});
  upsweep_buffer* y = bind("y", Ints(6));
  upsweep_buffer* two = bind("two", Ints(2));
  upsweep_buffer* count = bind<std::int64_t>("count", {-1});
};

TEST_F(Sorting, AnExpressionWithNoSizeTakesThatOfTheCall) {
  check(call(upsweep_sort, "i * 4 % 6", y, UPSWEEP_ASCENDING));
  EXPECT_EQ(download<int>(y), (Ints{0, 0, 2, 2, 4, 4}));
  check(call(upsweep_sort_by_key, "-i", "i * i", nullptr, y, UPSWEEP_ASCENDING));
  EXPECT_EQ(download<int>(y), (Ints{25, 16, 9, 4, 1, 0}));
  check(call(upsweep_lower_bound, "y", "4 + 12 * i", two, UPSWEEP_DESCENDING));
  EXPECT_EQ(download<int>(two), (Ints{3, 1}));
  check(call(upsweep_reduce_by_index, "1", "x > 30", two, nullptr, nullptr));
  EXPECT_EQ(download<int>(two), (Ints{3, 3}));
}

TEST_F(Sorting, PositionsAndCountsFeedTheNextCall) {
  check(call(upsweep_argsort, "x", y, UPSWEEP_ASCENDING));
  check(call(upsweep_upper_bound, "x[y]", "10 + 30 * i", two, UPSWEEP_ASCENDING));
  EXPECT_EQ(download<int>(two), (Ints{2, 4}));
  check(call(upsweep_copy_if, "x", "x > 30", x, count));
  EXPECT_EQ(folded<int>(upsweep_reduce, "i < count[0] ? x : 0", 1), Ints{140});
  EXPECT_EQ(download<std::int64_t>(count), Longs{3});
}

TEST_F(Sorting, ShortFloatsKeepTheirBits) {
  const std::vector<std::uint16_t> bits{0xFD01, 0x0000, 0x7C02, 0x8000, 0xBC00};
  std::vector<std::uint16_t> sorted(bits.size());
  upsweep_buffer* halves = bind("h", std::vector<upsweep::half>(bits.size()));
  check(upsweep_write(q, halves, UPSWEEP_HALF, bits.data(), bits.size()));
  upsweep_buffer* least = allocate<float>(1);
  check(call(upsweep_top_k, "h", least, nullptr, UPSWEEP_ASCENDING));
  EXPECT_EQ(download<float>(least), std::vector{-1.0F});
  check(call(upsweep_sort, " (H) ", halves, UPSWEEP_ASCENDING));
  check(upsweep_read(q, halves, UPSWEEP_HALF, sorted.data(), sorted.size()));
  EXPECT_EQ(sorted, (std::vector<std::uint16_t>{0xBC00, 0x0000, 0x8000, 0xFD01, 0x7C02}));
}

TEST_F(Sorting, PositionsMustFitTheirOutput) {
  bind("many", Ints(128));
  check(call(upsweep_argsort, "many", allocate<std::int8_t>(128), UPSWEEP_ASCENDING));
  upsweep_buffer* narrow = allocate<std::int8_t>(2);
  EXPECT_TRUE(refused(call(upsweep_upper_bound, "many", "0", narrow, UPSWEEP_ASCENDING), "go up to 128"));
  bind("more", Ints(256));
  check(call(upsweep_argmax_rows, "more", 128U, narrow, nullptr));
  EXPECT_TRUE(refused(call(upsweep_top_k, "more", nullptr, narrow, UPSWEEP_DESCENDING), "holds at most 127"));
  EXPECT_TRUE(refused(call(upsweep_argmin, "more", allocate<std::int8_t>(1), nullptr), "go up to 255"));
  EXPECT_TRUE(refused(call(upsweep_argsort, "x", allocate<float>(6), UPSWEEP_ASCENDING), "positions holds float"));
}

TEST_F(Sorting, ABadCallWritesNothing) {
  const upsweep_order up = UPSWEEP_ASCENDING;
  EXPECT_TRUE(refused(call(upsweep_sort, "x", y, 2), "2 is not an upsweep_order"));
  EXPECT_TRUE(refused(call(upsweep_sort, "two", y, up), "the input has 2 items and the output has 6"));
  EXPECT_TRUE(refused(call(upsweep_sort_rows, "x", 4U, y, up), "does not divide"));
  EXPECT_TRUE(refused(call(upsweep_sort_by_key, "x", "two", y, nullptr, up), "6 items and 2 values"));
  EXPECT_TRUE(refused(call(upsweep_sort_by_key, "x", "x +", y, nullptr, up), "values, column 4"));
  EXPECT_TRUE(refused(call(upsweep_sort_by_key, "x", nullptr, y, nullptr, up), "values is null"));
  EXPECT_TRUE(refused(call(upsweep_sort_by_key, "x", "x", y, two, up), "the sizes differ"));
  EXPECT_TRUE(refused(call(upsweep_sort_by_key, "x", "x", y, y, up), "overlaps another output"));
  EXPECT_TRUE(refused(call(upsweep_argsort, "x", nullptr, up), "positions is null"));
  EXPECT_TRUE(refused(call(upsweep_top_k, "x", nullptr, nullptr, up), "are both null"));
  EXPECT_TRUE(refused(call(upsweep_top_k, "x", two, y, up), "the sizes differ"));
  EXPECT_TRUE(refused(call(upsweep_top_k, "two", y, nullptr, up), "k is 6"));
  EXPECT_TRUE(refused(call(upsweep_top_k_rows, "x", 0U, two, y, up), "does not divide"));
  EXPECT_TRUE(refused(call(upsweep_argmax, "x", two, nullptr), "the sizes differ"));
  EXPECT_TRUE(refused(call(upsweep_lower_bound, "i", "x", y, up), "has no size"));
  EXPECT_TRUE(refused(call(upsweep_lower_bound, "y", "x", y, up), "overlaps"));
  EXPECT_TRUE(refused(call(upsweep_histogram, "x * 0.5", y), "indices are integers, and these are double"));
  EXPECT_TRUE(refused(call(upsweep_reduce_by_index, "x", "two", y, "", ""), "6 items and 2 indices"));
  EXPECT_TRUE(refused(call(upsweep_reduce_by_offsets, "x", "float(i)", two, "", ""), "offsets are integers"));
  EXPECT_TRUE(refused(call(upsweep_group_by, "x", "x", y, nullptr, count, "", ""), "the output buffer is null"));
  EXPECT_TRUE(refused(call(upsweep_copy_if, "x", "1", y, nullptr), "count is null"));
  EXPECT_TRUE(refused(call(upsweep_copy_if, "x", "i < count[0]", y, count), "overlaps"));
  EXPECT_TRUE(refused(call(upsweep_unique, "x", y, allocate<int>(1)), "count is a buffer of 1 int32"));
  EXPECT_TRUE(refused(fold(upsweep_exclusive_scan, "x", y, " EXACT_SUM"), "op, column 2: only a reduce takes"));
  EXPECT_EQ(download<int>(y), Ints(6));
  EXPECT_EQ(download<int>(two), Ints(2));
  EXPECT_EQ(download<std::int64_t>(count), Longs{-1});
}

TEST_F(Sorting, WhatAKernelFindsComesAtTheNextWait) {
  check(call(upsweep_histogram, "x / 10 - 2", y));
  EXPECT_TRUE(refused(upsweep_finish(q), "the index -1, which is out of range for 6 bins", UPSWEEP_OUT_OF_RANGE));
  check(call(upsweep_histogram, "x * 0", allocate<bool>(1)));
  EXPECT_TRUE(refused(upsweep_finish(q), "has the count 6", UPSWEEP_OUT_OF_RANGE));
  check(call(upsweep_reduce_by_offsets, "x", "2 * i", two, "", ""));
  EXPECT_TRUE(refused(upsweep_finish(q), "offsets in which item 2 is 4"));
  check(call(upsweep_group_by, "x", "x", nullptr, two, count, "", ""));
  EXPECT_TRUE(refused(upsweep_finish(q), "has 4 results", UPSWEEP_OUT_OF_RANGE));
  EXPECT_EQ(download<std::int64_t>(count), Longs{4});
}

}  // namespace
}  // namespace bindings
