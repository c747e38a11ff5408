// Whatever goes wrong on one rank is thrown on all, and the next call works.

#include <cstdlib>
#include <functional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "world.hpp"

namespace {

class Failures : public World {
 protected:
  void TearDown() override { EXPECT_EQ(up::mpi::reduce(MPI_COMM_WORLD, q, up::iota<U32>(3)).get(), 3 * ranks); }

  [[nodiscard]] bool is_last() const { return rank + 1 == ranks; }

  /// The last rank makes the odd call.
  [[nodiscard]] testing::AssertionResult differ_on(const char* subject, const std::function<void()>& usual,
                                                   const std::function<void()>& odd) const {
    return is_refused(subject, is_last() ? odd : usual);
  }

  /// `call(trap)` puts that function of one item into a lambda. A lambda is traced for each kernel, so the trap runs
  /// out of memory in every step of the call in turn.
  template <class Call>
  void fail_at_each_step(const Call& call) {
    for (const std::size_t culprit : std::set{std::size_t{0}, ranks / 2, ranks - 1}) {
      int failed = 1;
      int step = 0;
      for (; failed != 0; ++step) {
        int traces = 0;
        const auto trap = [&](auto v) {
          if (rank == culprit && traces++ == step) static_cast<void>(q.allocate<char>(std::size_t{1} << 50));
          return v;
        };
        const bool threw = is_refused("out of memory", [&] { call(trap); }, up::Errc::out_of_memory);
        failed = traces > step ? 1 : 0;
        MPI_Bcast(&failed, 1, MPI_INT, static_cast<int>(culprit), MPI_COMM_WORLD);
        EXPECT_EQ(threw, failed != 0) << "rank " << culprit << ", step " << step;
      }
      EXPECT_GT(step, 1);
    }
  }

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

TEST_F(Failures, NoMemoryAtAnyStepOfAScan) {
  fail_at_each_step([&](const auto& trap) {
    up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, [&](auto a, auto b) { return trap(a + b); });
  });
}

TEST_F(Failures, NoMemoryAtAnyStepOfAReduce) {
  const auto out = q.allocate<U32>(2);
  fail_at_each_step([&](const auto& trap) {
    up::mpi::reduce(MPI_COMM_WORLD, q, x, out.slice(0, 1), [&](auto a, auto b) { return trap(a + b); });
  });
  fail_at_each_step(
      [&](const auto& trap) { up::mpi::reduce(MPI_COMM_WORLD, q, up::by_index(up::transform(x, trap), x), out); });
}

TEST_F(Failures, NoMemoryAtAnyStepOfASort) {
  // The key of anything but an item is a bad read.
  const auto items = tabulate(100, [](std::size_t i) { return static_cast<U32>(1000 + i); });
  const auto table = q.upload(random_items<U32>(100));
  const auto best = q.allocate<U32>(10);
  fail_at_each_step([&](const auto& trap) {
    q.write(x, items);
    up::mpi::top_k(MPI_COMM_WORLD, q, x, best, [&](auto v) { return table[trap(v) - 1000U]; });
  });
  fail_at_each_step([&](const auto& trap) {
    EXPECT_EQ(q.download(x), items) << "a call that failed has written";
    up::mpi::sort(MPI_COMM_WORLD, q, x, x, [&](auto v) { return table[trap(v) - 1000U]; });
    q.write(x, items);
  });
}

TEST_F(Failures, ABadBin) {
  const auto counts = q.allocate<std::uint8_t>(2);
  EXPECT_TRUE(is_refused(
      "bin", [&] { up::mpi::histogram(MPI_COMM_WORLD, q, x + (is_last() ? 1U : 0U), counts); },
      up::Errc::out_of_range));
  const auto more_than_a_byte = up::repeat(0, 256 / ranks + 1);
  EXPECT_TRUE(is_refused(
      "255", [&] { up::mpi::histogram(MPI_COMM_WORLD, q, more_than_a_byte, counts); }, up::Errc::out_of_range));
}

TEST_F(Failures, BinsWithAnOperatorThatIsNotExact) {
  const auto sums = q.allocate<float>(2);
  EXPECT_TRUE(
      is_refused("exact_sum", [&] { up::mpi::reduce(MPI_COMM_WORLD, q, up::by_index(up::cast<float>(x), x), sums); }));
  EXPECT_TRUE(is_refused(
      "exact_sum", [&] { up::mpi::reduce(MPI_COMM_WORLD, q, up::by_index(x, x), q.allocate<U32>(2), kMix, 0U); }));
}

TEST_F(Failures, BinsWithALogicalOperatorThatLeavesALoneItemAsItIs) {
  const auto both = [this](auto a, auto b) {
    static_cast<void>(this);  // what captures is not known to be logical
    return a && b;
  };
  const auto bins = q.allocate<U32>(2);
  EXPECT_TRUE(is_refused("no order", [&] { up::mpi::reduce(MPI_COMM_WORLD, q, up::by_index(x, x), bins, both); }));
}

TEST_F(Failures, ACountOnTheDevice) {
  const auto some = up::first(x, up::evaluate(q, 5));
  EXPECT_TRUE(is_refused("up::first", [&] { return up::mpi::reduce(MPI_COMM_WORLD, q, some); }));
  EXPECT_TRUE(is_refused("up::first", [&] { up::mpi::sort(MPI_COMM_WORLD, q, some, x); }));
  EXPECT_TRUE(is_refused("up::first", [&] { up::mpi::histogram(MPI_COMM_WORLD, q, some, q.allocate<U32>(2)); }));
}

TEST_F(Failures, NoDeviceOnOneRank) {
  const char* const usual = std::getenv("UPSWEEP_BACKEND");
  const std::string name = usual != nullptr ? usual : "";
  if (is_last()) setenv("UPSWEEP_BACKEND", "cpu:99", 1);
  EXPECT_TRUE(is_refused("cpu", [] { return up::mpi::local_device(MPI_COMM_WORLD); }, up::Errc::no_device));
  setenv("UPSWEEP_BACKEND", name.c_str(), 1);
}

TEST_F(Failures, MoreThanAllItemsInATopK) {
  EXPECT_TRUE(is_refused("k is", [&] { up::mpi::top_k(MPI_COMM_WORLD, q, x, q.allocate<U32>(100 * ranks + 1)); }));
}

TEST_F(Failures, RanksThatDisagreeOnAnOrderOrOnBins) {
  if (ranks == 1) GTEST_SKIP() << "one rank agrees with itself";
  const auto out = q.allocate<U32>(is_last() ? 3 : 2);
  const auto sort = [&] { up::mpi::sort(MPI_COMM_WORLD, q, x, x); };
  EXPECT_TRUE(differ_on("order", sort, [&] { up::mpi::sort(MPI_COMM_WORLD, q, x, x, up::descending); }));
  EXPECT_TRUE(differ_on("type", sort, [&] { up::mpi::sort(MPI_COMM_WORLD, q, up::cast<U64>(x), x); }));
  EXPECT_TRUE(differ_on("which function", sort, [&] { up::mpi::histogram(MPI_COMM_WORLD, q, x, out); }));
  EXPECT_TRUE(is_refused("size of the output", [&] { up::mpi::top_k(MPI_COMM_WORLD, q, x, out); }));
  EXPECT_TRUE(is_refused("size of the output", [&] { up::mpi::histogram(MPI_COMM_WORLD, q, x, out); }));
  const auto sum = [&] { up::mpi::reduce(MPI_COMM_WORLD, q, x, out.slice(0, 1)); };
  EXPECT_TRUE(differ_on("operator", sum, [&] { up::mpi::reduce(MPI_COMM_WORLD, q, x, up::discard, up::exact_sum); }));
  EXPECT_TRUE(differ_on("bins", sum, [&] { up::mpi::reduce(MPI_COMM_WORLD, q, up::by_index(x, x), out); }));
  EXPECT_EQ(q.download(x), ones);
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
  EXPECT_TRUE(
      differ_on("which function", usual, [&] { up::mpi::exclusive_scan(MPI_COMM_WORLD, q, x, x, up::plus, 0U); }));
  EXPECT_TRUE(differ_on("operator", usual, [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, up::max, 0U); }));
  EXPECT_TRUE(
      differ_on("type", usual, [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, up::cast<int>(x), x, up::plus, 0); }));
  EXPECT_TRUE(differ_on("init", usual, [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, up::plus, 1U); }));
  EXPECT_TRUE(differ_on("init", usual, [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x); }));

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
