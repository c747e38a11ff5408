// The reference judges everything else, so it is first checked against the definition, written out word for word.

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

using Words = std::vector<std::string>;

/// Spells out the order in which it is applied.
std::string bracket(const std::string& a, const std::string& b) { return "(" + a + " " + b + ")"; }

std::string total(const Words& items, std::size_t first, std::size_t count) {
  if (count == 1) return items[first];
  return bracket(total(items, first, count / 2), total(items, first + count / 2, count / 2));
}

std::string prefix(const Words& items, std::size_t count, std::string so_far) {
  for (std::size_t first = 0; first < count;) {
    const std::size_t size = std::bit_floor(count - first);
    so_far = so_far.empty() ? total(items, first, size) : bracket(so_far, total(items, first, size));
    first += size;
  }
  return so_far;
}

TEST(Reference, GivesTheDocumentedTree) {
  const Words items = {"a", "b", "c", "d", "e", "f", "g"};
  EXPECT_EQ(reference::reduce(items, bracket), "((((a b) (c d)) (e f)) g)");
  EXPECT_EQ(reference::reduce(items, bracket, std::string("init")), "(((init ((a b) (c d))) (e f)) g)");
}

TEST(Reference, FollowsTheDefinitionAtEveryLength) {
  const std::string init = "init";
  const Words items = tabulate(300, [](std::size_t i) { return std::to_string(i); });
  EXPECT_TRUE(reference::inclusive_scan(items, bracket) ==
              tabulate(300, [&](std::size_t i) { return prefix(items, i + 1, ""); }));
  EXPECT_TRUE(reference::inclusive_scan(items, bracket, init) ==
              tabulate(300, [&](std::size_t i) { return prefix(items, i + 1, init); }));
  EXPECT_TRUE(reference::exclusive_scan(items, bracket, init) ==
              tabulate(300, [&](std::size_t i) { return prefix(items, i, init); }));
}

TEST(Reference, GivesEachSegmentItsOwnTree) {
  const Words items = {"a", "b", "c", "d", "e", "f", "g"};
  const Sizes offsets = {0, 0, 1, 6, 6, 7, 7};
  const std::string init = "i";
  EXPECT_EQ(reference::inclusive_scan_by_offsets(items, offsets, bracket),
            (Words{"a", "b", "(b c)", "((b c) d)", "((b c) (d e))", "(((b c) (d e)) f)", "g"}));
  EXPECT_EQ(reference::exclusive_scan_by_offsets(items, offsets, bracket, init),
            (Words{"i", "i", "(i b)", "(i (b c))", "((i (b c)) d)", "(i ((b c) (d e)))", "i"}));
  EXPECT_EQ(reference::reduce_by_offsets(items, offsets, bracket, init),
            (Words{"i", "(i a)", "((i ((b c) (d e))) f)", "i", "(i g)", "i"}));
  for (const Sizes& bad : {Sizes{}, Sizes{1, 7}, Sizes{0, 6}, Sizes{0, 5, 4, 7}}) {
    EXPECT_THROW(std::ignore = reference::reduce_by_offsets(items, bad, bracket, init), std::invalid_argument);
  }
}

TEST(Reference, FindsRunsOfEqualKeys) {
  EXPECT_EQ(reference::offsets_of_runs(std::vector{5, 5, 2, 5, 5, 5}), (Sizes{0, 2, 3, 6}));
  EXPECT_EQ(reference::offsets_of_runs(std::vector<int>{}), Sizes{0});
  EXPECT_EQ(reference::offsets_of_runs(std::vector{1, 2, 5, 3, 4, 4}, std::less{}), (Sizes{0, 3, 5, 6}));
}

TEST(Reference, TakesRangesThatOverlap) {
  const Words items = {"a", "b", "c", "d"};
  const auto totals = [&](const Sizes& starts, const Sizes& stops) {
    return reference::reduce_by_ranges(items, starts, stops, bracket, std::string("i"));
  };
  EXPECT_EQ(totals({1, 4, 0}, {4, 4, 2}), (Words{"((i (b c)) d)", "i", "(i (a b))"}));
  EXPECT_THROW(totals({2}, {1}), std::invalid_argument);
  EXPECT_THROW(totals({5}, {5}), std::invalid_argument);
  EXPECT_THROW(totals({0, 0}, {1}), std::invalid_argument);
}

TEST(Reference, FindsEachItemsSegmentAndEachSegmentsExtremes) {
  using Found = std::vector<std::pair<float, std::size_t>>;
  const std::vector<float> items = {9, 2, 1, 1, 2, INFINITY};
  const Sizes offsets = {0, 1, 1, 5, 6};
  EXPECT_EQ(reference::segment_index(offsets, 6), (Sizes{0, 2, 2, 2, 2, 3}));
  EXPECT_EQ(reference::argmin_by_offsets(items, offsets), (Found{{9, 0}, {INFINITY, SIZE_MAX}, {1, 1}, {INFINITY, 0}}));
  EXPECT_EQ(reference::argmax_by_ranges(items, {1, 3}, {5, 3}), (Found{{2, 0}, {-INFINITY, SIZE_MAX}}));
  EXPECT_EQ(reference::argmax_by_offsets(std::vector<float>{1, NAN, 2, NAN}, {0, 4})[0].second, 1U);
}

TEST(Reference, TakesBinsAndGroupsInInputOrder) {
  const Words items = {"a", "b", "c", "d", "e", "f"};
  const std::vector<I64> indices = {2, -1, 2, 0, (I64{1} << 32) + 1, 2};
  const std::string init = "i";
  EXPECT_EQ(reference::histogram(indices, 3), (Sizes{1, 0, 3}));
  EXPECT_EQ(reference::reduce_by_index(items, indices, 3, bracket, init), (Words{"(i d)", "i", "((i (a c)) f)"}));
  EXPECT_EQ(reference::inclusive_scan_by_group(items, indices, bracket),
            (Words{"a", "b", "(a c)", "d", "e", "((a c) f)"}));
  EXPECT_EQ(reference::exclusive_scan_by_group(items, indices, bracket, init),
            (Words{"i", "i", "(i a)", "i", "i", "(i (a c))"}));

  const auto [keys, totals] =
      reference::reduce_by_group(items, std::vector<float>{NAN, -0.0F, -3, 0, -NAN, 0}, bracket);
  EXPECT_TRUE(same(keys, {-3, -0.0F, NAN}));
  EXPECT_EQ(totals, (Words{"c", "((b d) f)", "(a e)"}));
  EXPECT_THROW(std::ignore = reference::reduce_by_group(items, Sizes{1}, bracket), std::invalid_argument);
}

TEST(Reference, NoItemsGiveInitOrTheIdentity) {
  const std::vector<float> none;
  EXPECT_TRUE(same_value(reference::reduce(none), 0.0F));
  EXPECT_TRUE(same_value(reference::reduce(none, reference::times), 1.0F));
  EXPECT_TRUE(same_value(reference::reduce(none, reference::min), std::numeric_limits<float>::infinity()));
  EXPECT_TRUE(same_value(reference::reduce(none, reference::max, 7), 7.0F));
  EXPECT_THROW(std::ignore = reference::reduce(Words{}, bracket), std::invalid_argument);
}

TEST(Reference, HasTheLibrarysArithmetic) {
  EXPECT_EQ(reference::plus(std::numeric_limits<I32>::max(), 1), std::numeric_limits<I32>::lowest());
  EXPECT_EQ(reference::times(U16{65'535}, U16{65'535}), 1);
  EXPECT_TRUE(same_value(reference::min(0.0F, -0.0F), -0.0F));
  EXPECT_TRUE(same_value(reference::max(-0.0F, 0.0F), 0.0F));
  EXPECT_TRUE(std::isnan(reference::min(NAN, 1.0F)) && std::isnan(reference::max(NAN, 1.0F)));
  EXPECT_TRUE(reference::max(std::tuple(1, 4.0), std::tuple(3, 2.0)) == std::tuple(3, 4.0));
  EXPECT_TRUE(same(reference::inclusive_scan<U32>(std::vector<U8>{200, 100}), {200, 300}));
  EXPECT_TRUE(same(reference::exclusive_scan(std::vector{-0.0F, 1.0F}), {0.0F, -0.0F}));
}

}  // namespace
}  // namespace conformance
