// Bins and exact sums.

#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include "support/hard_sums.hpp"
#include "world.hpp"

namespace {

class Exact : public World {
 protected:
  /// Against one call on all the items. A few bins go through a table, and many are sorted.
  template <class T, class... Rest>
  void check_bins(const std::vector<T>& items, const Rest&... operator_and_init) {
    for (const std::size_t bins : {7U, 20'000U}) {
      const auto noise = random_items<U32>(items.size(), bins);
      const auto indices = tabulate(items.size(), [&](std::size_t i) { return noise[i] % static_cast<U32>(bins); });
      const Stretch own = stretch(items.size(), seed_++ % 4);
      const auto want = one_.allocate<T>(bins);
      const auto got = q.allocate<T>(bins);
      up::reduce(one_, up::by_index(one_.upload(items), one_.upload(indices)), want, operator_and_init...);
      up::mpi::reduce(MPI_COMM_WORLD, q, up::by_index(q.upload(part(items, own)), q.upload(part(indices, own))), got,
                      operator_and_init...);
      EXPECT_TRUE(same(q.download(got), one_.download(want))) << bins << " bins, case " << seed_;
    }
  }

  template <class T>
  void check_sums() {
    for (const auto& lists : {conformance::edge_sums<T>(), conformance::long_sums<T>()}) {
      for (const std::vector<T>& items : lists) {
        const auto x = q.upload(part(items, stretch(items.size(), seed_++ % 4)));
        EXPECT_TRUE(same<T>({up::mpi::reduce(MPI_COMM_WORLD, q, x, up::exact_sum).get()},
                            {reference::reduce(items, reference::exact_sum)}));
      }
    }
    std::vector<T> all = conformance::long_sums<T>().front();
    check_bins(all, up::exact_sum, T{-1.5});
    for (const std::vector<T>& items : conformance::edge_sums<T>()) all.insert(all.end(), items.begin(), items.end());
    check_bins(all, up::exact_sum, T{0});
    check_bins(random_items<T>(30'000), up::exact_sum, T{0});
  }

  up::Queue one_{up::Device("cpu")};
  std::size_t seed_ = 0;
};

TEST_F(Exact, SumsOfFloats) { check_sums<float>(); }

TEST_F(Exact, SumsOfDoubles) { check_sums<double>(); }

TEST_F(Exact, OperatorsOnIntegers) {
  const auto items = random_items<std::int16_t>(3000);
  check_bins(items, up::plus, std::int16_t{3});
  check_bins(items, up::min);
  check_bins(items, up::bit_and);
  check_bins(items, up::bit_xor);
  check_bins(items, up::logical_and);
  check_bins(items, up::logical_or, std::int16_t{0});
  check_bins(tabulate(3000, [&](std::size_t i) { return items[i] & 6; }), up::equal);
  check_bins(tabulate(3000, [](std::size_t i) { return 2 * i + 1; }), up::times);
}

TEST_F(Exact, ExtremesOfFloats) {
  auto items = random_items<double>(3000);
  for (std::size_t i = 0; i < items.size(); i += 3) items[i] = i % 2 == 0 ? -0.0 : 0.0;
  items[1] = items[2001] = std::numeric_limits<double>::quiet_NaN();
  check_bins(items, up::max);
  check_bins(conformance::converted<float>(items), up::min);
  check_bins(items, [](auto a, auto b) { return up::fmin(a, b); });
  check_bins(conformance::converted<float>(items), [](auto a, auto b) { return up::fmax(a, b); });
}

TEST_F(Exact, RowsWithAnOperatorForEachField) {
  const auto x = up::iota<U32>(6) + static_cast<U32>(rank);
  const auto sums = q.allocate<U32>(6);
  const auto maxima = q.allocate<U32>(6);
  const auto op = [](auto a, auto b) {
    return std::tuple(std::get<0>(a) + std::get<0>(b), up::max(std::get<1>(a), std::get<1>(b)));
  };
  up::mpi::reduce(MPI_COMM_WORLD, q, up::by_index(up::rows(up::zip(x, x), 2), q.upload<int>({2, 0, 2})),
                  up::zip(sums, maxima), op);
  const auto p = static_cast<U32>(ranks);
  const U32 all = p * (p - 1) / 2;
  EXPECT_EQ(q.download(sums), (std::vector<U32>{2 * p + all, 3 * p + all, 0, 0, 4 * p + 2 * all, 6 * p + 2 * all}));
  EXPECT_EQ(q.download(maxima), (std::vector<U32>{p + 1, p + 2, 0, 0, p + 3, p + 4}));
}

TEST_F(Exact, Histograms) {
  for (const std::size_t bins : {0U, 1U, 5000U}) {
    const auto noise = random_items<U32>(bins * 6);
    const auto indices = tabulate(noise.size(), [&](std::size_t i) { return noise[i] % bins; });
    const auto counts = q.allocate<std::size_t>(bins);
    up::mpi::histogram(MPI_COMM_WORLD, q, q.upload(part(indices, stretch(indices.size(), 2))), counts);
    EXPECT_TRUE(same(q.download(counts), reference::histogram(indices, bins)));
  }
}

}  // namespace
