// Map, reduce and scan through the C interface, against results that are written out.

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <upsweep/device.hpp>
#include <utility>

#include "support.hpp"

namespace bindings {
namespace {

using Primitives = Fixture;
using Floats = std::vector<float>;
using Ints = std::vector<int>;

TEST_F(Primitives, NewNumbersCompileNothing) {
  bind<float>("x", {1, 2, 3});
  upsweep_buffer* y = bind<float>("y", {10, 20, 30});
  float a = 2;
  arguments.push_back({"a", nullptr, UPSWEEP_FLOAT, &a});
  check(map("a * x + y + 0.5", y));
  EXPECT_EQ(download<float>(y), (Floats{12.5, 24.5, 36.5}));
  const std::size_t kernels = upsweep::Device().statistics().kernels;
  a = -1;
  check(map("a * x + y + 1.5", y));
  EXPECT_EQ(download<float>(y), (Floats{13, 24, 35}));
  EXPECT_EQ(upsweep::Device().statistics().kernels, kernels);
}

TEST_F(Primitives, FoldsTakeAnOperatorAndAnInit) {
  bind<int>("x", {3, 0, 4, 0});
  bind_value("start", 100);
  EXPECT_EQ(folded<int>(upsweep_reduce, "x * x", 1), Ints{25});
  EXPECT_EQ(folded<int>(upsweep_inclusive_scan, "x", 4, " ", "start"), (Ints{103, 103, 107, 107}));
  EXPECT_EQ(folded<int>(upsweep_exclusive_scan, "x", 5, "+", ""), (Ints{0, 3, 3, 7, 7}));
  EXPECT_EQ(folded<int>(upsweep_inclusive_scan, "x", 4, "right != 0 ? right : left"), (Ints{3, 3, 4, 4}));
  EXPECT_EQ(folded<int>(upsweep_exclusive_scan, "x + 1", 4, "left * right"), (Ints{1, 4, 4, 20}));
  EXPECT_EQ(folded<int>(upsweep_reduce, "x > 0", 1), Ints{2});
  EXPECT_EQ(folded<int>(upsweep_inclusive_scan, "i", 4), (Ints{0, 1, 3, 6}));
}

TEST_F(Primitives, RowsAreTakenOnTheirOwn) {
  bind<int>("x", {1, 2, 3, 4, 5, 6});
  upsweep_buffer* six = allocate<int>(6);
  upsweep_buffer* two = allocate<int>(2);
  check(upsweep_inclusive_scan_rows(q, "x", 3, six, nullptr, nullptr, arguments.data(), 1));
  EXPECT_EQ(download<int>(six), (Ints{1, 3, 6, 4, 9, 15}));
  check(upsweep_exclusive_scan_rows(q, "x", 2, six, "times", "10", arguments.data(), 1));
  EXPECT_EQ(download<int>(six), (Ints{10, 10, 10, 30, 10, 50}));
  check(upsweep_reduce_rows(q, "i", 3, two, " MAX\n", nullptr, nullptr, 0));
  EXPECT_EQ(download<int>(two), (Ints{2, 5}));
  for (const std::size_t length : {std::size_t{0}, std::size_t{4}, SIZE_MAX}) {
    EXPECT_TRUE(refused(upsweep_reduce_rows(q, "x", length, two, "", "", arguments.data(), 1), "does not divide"));
  }
  EXPECT_TRUE(refused(upsweep_reduce_rows(q, "i", SIZE_MAX, two, "", "", nullptr, 0), "overflows"));
}

TEST_F(Primitives, AResultFeedsTheNextCallOnTheDevice) {
  bind<float>("x", {1, 3});
  check(fold(upsweep_reduce, "x", bind<float>("total", {0})));
  EXPECT_EQ(mapped<float>("x / total[0]", 2), (Floats{0.25, 0.75}));
  EXPECT_EQ(folded<float>(upsweep_inclusive_scan, "x", 2, nullptr, "2 * total[0] + x[1]"), (Floats{12, 15}));
}

TEST_F(Primitives, AReadCountsOnlyWhereCWouldMakeIt) {
  bind<int>("x", {5, 7, 12});
  EXPECT_EQ(mapped<int>("i > 0 ? x - x[i - 1] : x", 3), (Ints{5, 2, 5}));
  EXPECT_EQ(mapped<int>("i == 0 ? -1 : i == 2 ? -2 : x[i - 1] + x[i + 1]", 3), (Ints{-1, 17, -2}));
  EXPECT_EQ(mapped<int>("(i < 2 && x[i + 1] > 9) + 2 * (i == 0 || x[i - 1] > 5)", 3), (Ints{2, 1, 2}));
  EXPECT_EQ(folded<int>(upsweep_reduce, "i < 2 ? x * x[i + 1] : 0", 1), Ints{119});
  check(map("i > 0 ? x[i + 1] : 0", allocate<int>(3)));
  EXPECT_TRUE(refused(upsweep_finish(q), "upsweep_map read at index 3", UPSWEEP_OUT_OF_RANGE));
}

TEST_F(Primitives, AccumulatorsAreWideEnough) {
  bind<int>("x", {1'500'000'000, 1'500'000'000});
  EXPECT_EQ(folded<double>(upsweep_inclusive_scan, "x", 2), (std::vector{1.5e9, 3e9}));
  EXPECT_EQ(folded<float>(upsweep_reduce, "x", 1, "right + left"), Floats{3e9F});
  EXPECT_EQ(folded<double>(upsweep_reduce, "x", 1, "+", "0.5"), std::vector{3e9 + 0.5});
  EXPECT_EQ(folded<double>(upsweep_reduce, "x + int(i)", 1, "^"), std::vector{1.0});
  EXPECT_DOUBLE_EQ(folded<double>(upsweep_inclusive_scan, "int(i + 1)", 25, "*").back(), 1.5511210043330986e25);
  bind<float>("f", {1e8, 1, -1e8, 1});
  EXPECT_EQ(folded<float>(upsweep_reduce, "f", 1, "+", "0.0"), Floats{2});
}

TEST_F(Primitives, SignsMixByValue) {
  bind<unsigned>("x", {7});
  for (const auto& [text, want] : {std::pair("x > -1", 1.0),
                                   {"max(x, -1)", 7},
                                   {"min(x, -1)", -1},
                                   {"x / -2", -3},
                                   {"-9 % x", -2},
                                   {"-9 / 2u + x * 0l", -4},
                                   {"x == -1", 0}}) {
    EXPECT_EQ(mapped<double>(text, 1), std::vector{want}) << text;
  }
}

TEST_F(Primitives, AnyByteButZeroIsTrue) {
  const std::array<std::uint8_t, 3> bytes = {0, 2, 255};
  upsweep_buffer* mask = bind<bool>("mask", {false, false, false});
  check(upsweep_write(q, mask, UPSWEEP_BOOL, bytes.data(), bytes.size()));
  EXPECT_EQ(folded<int>(upsweep_reduce, "mask + 10 * mask[2]", 1), Ints{32});
  EXPECT_EQ(download<bool>(mask), (std::vector{false, true, true}));
  bind<int>("x", {512});
  EXPECT_EQ(folded<std::uint8_t>(upsweep_reduce, "x", 1, "logical_or"), std::vector<std::uint8_t>{1});
  EXPECT_EQ(folded<int>(upsweep_exclusive_scan, "x", 2, "left && right", "5"), (Ints{1, 1}));
}

TEST_F(Primitives, EmptyBuffersAreFine) {
  upsweep_buffer* x = bind<float>("x", {});
  check(map("x / x[0]", x));
  check(fold(upsweep_inclusive_scan, "x", x));
  EXPECT_EQ(folded<float>(upsweep_reduce, "x", 1, "+", "7"), Floats{7});
  EXPECT_EQ(folded<float>(upsweep_reduce, "x", 1, "max"), Floats{-INFINITY});
}

TEST_F(Primitives, ABadCallWritesNothing) {
  upsweep_buffer* x = bind<int>("x", {1, 2, 3});
  bind<int>("two", {1, 2});
  EXPECT_TRUE(refused(map("two", x), "the input has 2 items and the output has 3"));
  EXPECT_TRUE(refused(map("x + two", x), "column 5: the sizes differ: \"two\" has 2"));
  EXPECT_TRUE(refused(map("x[2 - i]", x), "overlaps"));
  EXPECT_TRUE(refused(fold(upsweep_reduce, "1", x), "has no size"));
  EXPECT_TRUE(refused(fold(upsweep_inclusive_scan, "x", x, "+", "0.5"), "floating init"));
  EXPECT_TRUE(refused(fold(upsweep_inclusive_scan, "x", x, "+", "1l << 40"), "holds -2147483648 to 2147483647"));
  EXPECT_TRUE(refused(fold(upsweep_exclusive_scan, "x", x, "right"), "no known identity"));
  std::string sum = "0";
  for (int item = 0; item <= 100; ++item) sum += " + many[" + std::to_string(item) + "]";
  bind("many", Ints(101));
  EXPECT_TRUE(refused(map(sum, x), "more than 100 buffers and single items", UPSWEEP_UNSUPPORTED));
  EXPECT_EQ(download<int>(x), (Ints{1, 2, 3}));
}

}  // namespace
}  // namespace bindings
