// Sorts, searches, bins and groups give the bits that they give in C++.

#include <cmath>
#include <cstdint>
#include <random>
#include <upsweep/upsweep.hpp>

#include "support.hpp"
#include "support/items.hpp"

namespace bindings {
namespace {

constexpr std::size_t kCount = 6000;
constexpr std::size_t kLength = 300;
constexpr std::size_t kRows = kCount / kLength;

/// One buffer, as C and as C++ know it.
template <class T>
struct Twin {
  upsweep_buffer* c;
  up::Buffer<T> cpp;
};

class SortingAsCpp : public Fixture {
 protected:
  template <class T>
  Twin<T> twin(const char* name, const std::vector<T>& items) {
    return {bind(name, items), cpp.upload(items)};
  }

  template <class T>
  Twin<T> output(std::size_t size) {
    const Twin<T> made{allocate<T>(size), cpp.upload(std::vector<T>(size))};
    check(map("0", made.c));
    return made;
  }

  template <class T>
  testing::AssertionResult agree(const Twin<T>& both) {
    return conformance::same(download<T>(both.c), cpp.download(both.cpp));
  }

  static std::vector<float> floats(bool has_ties) {
    std::mt19937 random(has_ties ? 1 : 2);
    std::vector<float> items(kCount);
    for (float& item : items) item = std::normal_distribution(0.0F, 9.0F)(random);
    if (!has_ties) return items;
    for (float& item : items) item = std::round(item);  // which also gives both zeros
    items[7] = items[4000] = NAN;
    items[9] = -INFINITY;
    return items;
  }

  up::Queue cpp;
  up::Buffer<float> x = twin("x", floats(false)).cpp;
  up::Buffer<float> k = twin("k", floats(true)).cpp;
  Twin<float> y = output<float>(kCount);
  Twin<float> z = output<float>(kCount);
  Twin<int> positions = output<int>(kCount);
  upsweep_buffer* count = allocate<std::uint64_t>(1);
};

TEST_F(SortingAsCpp, Sorts) {
  check(call(upsweep_sort, "k", y.c, UPSWEEP_ASCENDING));
  up::sort(cpp, k, y.cpp);
  EXPECT_TRUE(agree(y));
  check(call(upsweep_sort_rows, "k * x", kLength, y.c, UPSWEEP_DESCENDING));
  up::sort(cpp, up::rows(k * x, kLength), y.cpp, up::descending);
  EXPECT_TRUE(agree(y));
  check(call(upsweep_sort_by_key_rows, "k", "x", kLength, y.c, z.c, UPSWEEP_ASCENDING));
  up::sort_by_key(cpp, up::rows(k, kLength), x, y.cpp, z.cpp);
  EXPECT_TRUE(agree(y));
  EXPECT_TRUE(agree(z));
  check(call(upsweep_argsort_rows, "k", kLength, positions.c, UPSWEEP_DESCENDING));
  up::argsort(cpp, up::rows(k, kLength), positions.cpp, up::descending);
  EXPECT_TRUE(agree(positions));
}

TEST_F(SortingAsCpp, Extremes) {
  const auto best = output<float>(kRows);
  const auto where = output<int>(kRows);
  const auto both = up::zip(best.cpp, where.cpp);
  const auto score = [](auto key, auto) { return key; };
  check(call(upsweep_top_k, "k", best.c, where.c, UPSWEEP_DESCENDING));
  up::top_k(cpp, up::zip(k, up::iota<int>(kCount)), both, score);
  EXPECT_TRUE(agree(best));
  EXPECT_TRUE(agree(where));
  check(call(upsweep_top_k_rows, "k", kCount / 2, best.c, nullptr, UPSWEEP_ASCENDING));
  up::top_k(cpp, up::rows(k, kCount / 2), best.cpp, up::descending);
  EXPECT_TRUE(agree(best));
  check(call(upsweep_argmin_rows, "k", kLength, where.c, best.c));
  up::argmin(cpp, up::rows(k, kLength), both);
  EXPECT_TRUE(agree(best));
  EXPECT_TRUE(agree(where));
}

TEST_F(SortingAsCpp, SearchesCompareTrueValues) {
  const auto words = twin<std::uint32_t>("words", {0, 2, 3, 3, 9, UINT32_MAX}).cpp;
  check(call(upsweep_lower_bound, "words", "k / 2", positions.c, UPSWEEP_ASCENDING));
  up::map(cpp, up::lower_bound(words, k / 2), positions.cpp);
  EXPECT_TRUE(agree(positions));
  const auto falling = twin<float>("falling", {NAN, 0x1p60F, 0.1F, 0, -0.0F, -3}).cpp;
  check(call(upsweep_upper_bound, "falling", "k", positions.c, UPSWEEP_DESCENDING));
  up::map(cpp, up::upper_bound(falling, k, up::descending), positions.cpp);
  EXPECT_TRUE(agree(positions));

  const auto found = output<int>(4);
  const auto near = twin<std::int64_t>("near", {(1LL << 60) - 1, 1LL << 60, (1LL << 60) + 1, 0}).cpp;
  check(call(upsweep_lower_bound, "falling", "near", found.c, UPSWEEP_DESCENDING));
  up::map(cpp, up::lower_bound(falling, near, up::descending), found.cpp);
  EXPECT_TRUE(agree(found));
  EXPECT_EQ(download<int>(found.c), (std::vector{2, 1, 1, 3}));
}

TEST_F(SortingAsCpp, Bins) {
  const auto bins = up::cast<int>(up::abs(x)) % 20;
  const char* const text = "int(abs(x)) % 20";
  const auto counts = output<int>(20);
  const auto totals = output<float>(20);
  check(call(upsweep_histogram, text, counts.c));
  up::histogram(cpp, bins, counts.cpp);
  EXPECT_TRUE(agree(counts));
  check(call(upsweep_reduce_by_index, "x", text, totals.c, nullptr, "0.5"));
  up::reduce(cpp, up::by_index(x, bins), totals.cpp, up::plus, 0.5);
  EXPECT_TRUE(agree(totals));

  const auto offsets = twin<int>("offsets", {0, 0, 1, 700, 5000, kCount}).cpp;
  check(call(upsweep_exclusive_scan_by_offsets, "x", "offsets", y.c, nullptr, nullptr));
  up::exclusive_scan(cpp, up::by_offsets(x, offsets), y.cpp);
  EXPECT_TRUE(agree(y));
}

TEST_F(SortingAsCpp, EveryReduceTakesExactSum) {
  const auto total = output<float>(1);
  check(call(upsweep_reduce, "x", total.c, "exact_sum", nullptr));
  up::reduce(cpp, x, total.cpp, up::exact_sum);
  EXPECT_TRUE(agree(total));

  const auto totals = output<float>(kRows);
  up::reduce(cpp, up::rows(x, kLength), totals.cpp, up::exact_sum);
  check(call(upsweep_reduce_rows, "x", kLength, totals.c, "plus", nullptr));
  ASSERT_FALSE(agree(totals));
  const auto expect_exact = [&](upsweep_status status) {
    check(status);
    EXPECT_TRUE(agree(totals));
    check(map("0", totals.c));
  };
  expect_exact(call(upsweep_reduce_rows, "x", kLength, totals.c, " Exact_Sum\n", nullptr));
  expect_exact(call(upsweep_reduce_by_index, "x", "i / 300", totals.c, "exact_sum", nullptr));
  expect_exact(call(upsweep_reduce_by_offsets, "x", "i * 300", totals.c, "exact_sum", nullptr));
  expect_exact(call(upsweep_group_by, "x", "i / 300", nullptr, totals.c, count, "exact_sum", nullptr));
}

TEST_F(SortingAsCpp, GroupsAndSelections) {
  const auto expect_count = [&](const up::Scalar<std::size_t>& found) {
    EXPECT_EQ(download<std::uint64_t>(count)[0], found.get());
    EXPECT_TRUE(agree(y));
  };
  check(call(upsweep_group_by, "x", "k", z.c, y.c, count, nullptr, nullptr));
  expect_count(up::reduce(cpp, up::group_by(x, k, z.cpp), y.cpp));
  EXPECT_TRUE(agree(z));
  check(call(upsweep_copy_if, "x", "k", y.c, count));
  expect_count(up::copy_if(cpp, x, k, y.cpp));
  check(call(upsweep_unique, "k", y.c, count));
  expect_count(up::unique(cpp, k, y.cpp));
}

}  // namespace
}  // namespace bindings
