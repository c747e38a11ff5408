// The reference's sorts judge the library's, so they are first checked against answers that are written out.

#include <cmath>
#include <functional>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

struct Person {
  U8 age;
  float height;
};
UPSWEEP_STRUCT(Person, age, height);

using Ints = std::vector<int>;

TEST(SortReference, FloatsHaveOneZeroAndNansLast) {
  const std::vector<float> items = {0.0F, -0.0F, -NAN, 1, NAN, -INFINITY, INFINITY};
  EXPECT_EQ(reference::argsort(items), (Sizes{5, 0, 1, 3, 6, 2, 4}));
  EXPECT_EQ(reference::argsort(items, up::descending), (Sizes{2, 4, 6, 3, 0, 1, 5}));
  EXPECT_EQ(reference::argsort(items, std::greater<float>{}), (Sizes{2, 4, 6, 3, 0, 1, 5}));
  EXPECT_EQ(reference::argsort(std::vector<up::half>(items.begin(), items.end())), (Sizes{5, 0, 1, 3, 6, 2, 4}));
}

TEST(SortReference, FieldsCompareInTurn) {
  const std::vector<Person> people = {{30, 1.5F}, {20, NAN}, {30, 1.8F}, {20, 1.6F}};
  EXPECT_EQ(reference::argsort(people, up::identity), (Sizes{3, 1, 0, 2}));
  EXPECT_EQ(reference::argsort(people, [](auto p) { return std::tuple(p.age, up::descending(p.height)); }),
            (Sizes{1, 3, 2, 0}));
  EXPECT_EQ(reference::argsort(people, [](auto p) { return up::descending(std::pair(p.age, up::descending(p))); }),
            (Sizes{0, 2, 3, 1}));
  EXPECT_EQ(reference::argsort(people, up::compare([](auto a, auto b) { return a.age > b.age; })), (Sizes{0, 2, 1, 3}));
  EXPECT_TRUE(reference::precedes([](auto /*first*/, auto second) { return second; }, std::tuple(2, 1), {1, 2}));
  EXPECT_TRUE(reference::precedes([](auto both) { return std::get<0>(both); }, std::tuple(1, 2), {2, 1}));
}

TEST(SortReference, SortsEachSegmentAlone) {
  const Ints items = {3, 1, 2, 9, 7, 7};
  const Sizes offsets = {0, 0, 3, 6, 6};
  EXPECT_EQ(reference::sort_by_offsets(items, offsets), (Ints{1, 2, 3, 7, 7, 9}));
  EXPECT_EQ(reference::argsort_by_offsets(items, offsets), (Sizes{1, 2, 0, 1, 2, 0}));
  EXPECT_EQ(reference::sort_by_key_by_offsets(items, Ints{0, 1, 2, 3, 4, 5}, offsets).second, (Ints{1, 2, 0, 4, 5, 3}));
  EXPECT_THROW(std::ignore = reference::sort_by_offsets(items, {0, 5}), std::invalid_argument);
  EXPECT_THROW(std::ignore = reference::sort_by_key(items, Ints{1}), std::invalid_argument);
}

TEST(SortReference, EqualsKeepTheirOrder) {
  const auto tens = [](auto x) { return x / 10; };
  const Ints items = {50, 71, 52, 53};
  EXPECT_EQ(reference::sort(items, tens), (Ints{50, 52, 53, 71}));
  EXPECT_EQ(reference::top_k(items, 3, tens), (Ints{71, 50, 52}));
  EXPECT_EQ(reference::nth_element(items, 1, tens), 52);
  EXPECT_EQ(reference::merge(Ints{19, 35}, Ints{10, 20, 30}, tens), (Ints{19, 10, 20, 35, 30}));
  EXPECT_EQ(reference::partition(items, [](auto x) { return x % 2; }), std::pair(Ints{71, 53, 50, 52}, std::size_t{2}));
  EXPECT_EQ(reference::sort(std::vector{true, false, true}), (std::vector{false, true, true}));
  EXPECT_THROW(std::ignore = reference::top_k(items, 5), std::invalid_argument);
  EXPECT_THROW(std::ignore = reference::nth_element(items, 4), std::invalid_argument);
}

}  // namespace
}  // namespace conformance
