// The kernels and Scalars that a device keeps in memory.

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "rig.hpp"

namespace upsweep::test {
namespace {

using detail::KernelCache;

/// Long tapes fill the cache quickly.
constexpr std::size_t kNodes = 63'500;
constexpr std::size_t kMostKernels = KernelCache::kCapacity / 64;

class Kernels : public testing::Test {
 protected:
  void run_variants(std::size_t first, std::size_t count, bool waits) {
    for (std::size_t variant = first; variant < first + count; ++variant) {
      copy_in_variant(w, variant, kNodes);
      if (waits) w.q.finish();
    }
  }
  [[nodiscard]] std::size_t built() const { return w.q.device().statistics().kernels; }

  FakeVendor vendor;
  Rig rig{vendor};
  const Work& w = rig.work;
};

TEST_F(Kernels, AreKeptUpToTheCapacityAndNoFurther) {
  for (std::size_t variant = 0; variant < KernelCache::kCapacity; ++variant) copy_in_variant(w, variant);
  w.q.finish();
  EXPECT_EQ(vendor.modules(), KernelCache::kCapacity);
  copy_in_variant(w, KernelCache::kCapacity);
  EXPECT_LT(vendor.modules(), KernelCache::kCapacity);
}

TEST_F(Kernels, ThatAllowTooFewThreadsAreNeitherKeptNorCounted) {
  vendor.most_threads = 32;
  run_variants(0, 1, true);
  EXPECT_EQ(vendor.modules(), 1);
  EXPECT_EQ(built(), 1);
}

TEST_F(Kernels, InUseLatelyAreKeptAndOthersComeBack) {
  for (std::size_t variant = 1; variant <= 2 * kMostKernels; ++variant) {
    run_variants(0, 1, true);
    run_variants(variant, 1, true);
    ASSERT_LE(vendor.modules(), kMostKernels);
  }
  EXPECT_EQ(built(), 1 + 2 * kMostKernels);
  run_variants(1, 1, true);
  EXPECT_EQ(built(), 2 + 2 * kMostKernels);
}

TEST_F(Kernels, InFlightStayLoadedUntilTheirWorkEnds) {
  run_variants(0, kMostKernels + 10, false);
  EXPECT_EQ(vendor.modules(), kMostKernels + 10);
  w.q.finish();
  run_variants(kMostKernels + 10, 1, true);
  EXPECT_LE(vendor.modules(), kMostKernels);
}

TEST_F(Kernels, InAGraphStayLoaded) {
  const auto graph = vendor.capture([&] { run_variants(0, 1, false); });
  run_variants(1, kMostKernels + 10, true);
  run_variants(0, 1, true);
  EXPECT_EQ(built(), kMostKernels + 11);
  vendor.destroy_graph(graph);
}

// The threads share some kernels, and push those out with others while they run.
TEST(CpuKernels, AreDroppedSafelyAmongThreads) {
  const auto backend = backend::create_builtin();
  Rig rig(*backend, detail::Vendor::cpu, 8);
  std::vector<std::jthread> threads(4);
  for (std::size_t t = 0; t < threads.size(); ++t) {
    threads[t] = std::jthread([&rig, t] {
      const Work w(Device(rig.device), 100);
      for (std::size_t round = 0; round < kMostKernels + 10; ++round) {
        fill(w.q, w.out, 0);
        copy_in_variant(w, round % 2 == 0 ? round % 20 : 1000 * t + round, kNodes);
        ASSERT_EQ(w.q.download(w.out), w.items);
      }
    });
  }
  threads.clear();
  EXPECT_GT(rig.device.statistics().kernels, 2 * kMostKernels);
}

TEST(Scalars, GiveTheirMemoryBackOnceDropped) {
  const Work w(Device("cpu"), 8);
  const auto scratch = [&] { return w.q.device().statistics().scratch_bytes; };
  const auto first = reduce(w.q, w.in);
  const std::size_t before = scratch();
  std::vector<Scalar<std::uint64_t>> many(200'000);
  for (std::uint32_t i = 0; i < many.size(); ++i) many[i] = reduce(w.q, w.in, plus, i);
  EXPECT_GT(scratch(), before + 3'000'000);
  for (std::uint32_t i = 0; i < many.size(); ++i) ASSERT_EQ(many[i].get(), first.get() + i);
  many.clear();
  EXPECT_LE(scratch(), before + (1 << 20));
}

}  // namespace
}  // namespace upsweep::test
