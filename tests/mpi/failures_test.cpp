// Whatever goes wrong on one rank is thrown on all, and the next call works.

#include <stdexcept>
#include <string>
#include <vector>

#include "world.hpp"

namespace {

class Failures : public World {
 protected:
  void TearDown() override { EXPECT_EQ(up::mpi::reduce(MPI_COMM_WORLD, q, up::iota<U32>(3)).get(), 3 * ranks); }

  [[nodiscard]] bool is_last() const { return rank + 1 == ranks; }

  std::vector<U32> ones = std::vector<U32>(100, 1);
  up::Buffer<U32> x = q.upload(ones);
};

TEST_F(Failures, AWrongSizeWritesNothingAnywhere) {
  for (std::size_t culprit = 0; culprit < ranks; ++culprit) {
    const auto scan = [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x.slice(0, rank == culprit ? 99 : 100)); };
    EXPECT_TRUE(is_refused("sizes differ", scan));
    EXPECT_TRUE(
        is_refused(rank == culprit ? "inclusive_scan on" : "rank " + std::to_string(culprit) + " failed", scan));
  }
  EXPECT_EQ(q.download(x), ones);
}

// A lambda is traced for each kernel, so this fails in every step of the call in turn, a merge within MPI too.
TEST_F(Failures, NoMemoryAtAnyStep) {
  for (std::size_t culprit = 0; culprit < ranks; ++culprit) {
    int failed = 1;
    int step = 0;
    for (; failed != 0; ++step) {
      int traces = 0;
      const auto op = [&](auto a, auto b) {
        if (rank == culprit && traces++ == step) static_cast<void>(q.allocate<char>(std::size_t{1} << 50));
        return a + b;
      };
      const bool threw = is_refused(
          "out of memory", [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, op); }, up::Errc::out_of_memory);
      failed = traces > step ? 1 : 0;
      MPI_Bcast(&failed, 1, MPI_INT, static_cast<int>(culprit), MPI_COMM_WORLD);
      EXPECT_EQ(threw, failed != 0) << "rank " << culprit << ", step " << step;
    }
    EXPECT_GT(step, 1);
  }
}

TEST_F(Failures, ABadIndex) {
  const auto gathered = up::transform(up::iota(is_last() ? 101 : 100), [&](auto i) { return x[i]; });
  EXPECT_TRUE(
      is_refused("index 100", [&] { return up::mpi::reduce(MPI_COMM_WORLD, q, gathered); }, up::Errc::out_of_range));
}

TEST_F(Failures, TheUsersOwnException) {
  const auto in = up::transform(x, [&](auto v) { return is_last() ? throw std::range_error("not today") : v; });
  const auto call = [&] { return up::mpi::reduce(MPI_COMM_WORLD, q, in); };
  if (is_last()) {
    EXPECT_THROW(static_cast<void>(call()), std::range_error);
  } else {
    EXPECT_TRUE(is_refused("not today", call));
  }
}

TEST_F(Failures, NoItemsAndNoIdentity) {
  EXPECT_TRUE(is_refused("no known identity", [&] { return up::mpi::reduce(MPI_COMM_WORLD, q, x.slice(0, 0), kMix); }));
}

TEST_F(Failures, NoCommunicator) {
  EXPECT_TRUE(is_refused("MPI_COMM_NULL", [&] { return up::mpi::reduce(MPI_COMM_NULL, q, x); }));
}

TEST_F(Failures, RanksThatDisagree) {
  if (ranks == 1) GTEST_SKIP() << "one rank agrees with itself";
  const auto usual = [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, up::plus, 0U); };
  const auto differ_on = [&](const char* subject, const auto& odd) {
    return is_last() ? is_refused(subject, odd) : is_refused(subject, usual);
  };
  EXPECT_TRUE(differ_on("which function", [&] { up::mpi::exclusive_scan(MPI_COMM_WORLD, q, x, x, up::plus, 0U); }));
  EXPECT_TRUE(differ_on("operator", [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, up::max, 0U); }));
  EXPECT_TRUE(differ_on("type", [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, up::cast<int>(x), x, up::plus, 0); }));
  EXPECT_TRUE(differ_on("init", [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, up::plus, 1U); }));
  EXPECT_TRUE(differ_on("init", [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x); }));

  const U32 captured = is_last() ? 2 : 3;
  EXPECT_TRUE(is_refused("operator", [&] {
    return up::mpi::reduce(MPI_COMM_WORLD, q, x, [&](auto a, auto b) { return a * captured + b; });
  }));
  EXPECT_EQ(q.download(x), ones);
}

TEST_F(Failures, ScalarsThatDisagree) {
  if (ranks == 1) GTEST_SKIP() << "one rank agrees with itself";
  const auto own = up::evaluate(q, is_last() ? 2U : 3U);
  EXPECT_TRUE(is_refused("init", [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, up::plus, own); }));
  EXPECT_TRUE(is_refused("init", [&] { return up::mpi::reduce(MPI_COMM_WORLD, q, x, up::plus, 2U * own); }));
  EXPECT_TRUE(is_refused("operator", [&] {
    return up::mpi::reduce(MPI_COMM_WORLD, q, x, [&](auto a, auto b) { return up::min(a + b, own); });
  }));
  EXPECT_EQ(q.download(x), ones);
  const auto large = up::evaluate(q, UINT32_MAX);
  EXPECT_EQ(up::mpi::reduce(MPI_COMM_WORLD, q, x, up::plus, large).get(), UINT32_MAX + 100 * ranks);
}

}  // namespace
