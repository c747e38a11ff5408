// What a call may cost: kernels, allocations and scratch memory.

#include <string>
#include <tuple>
#include <vector>

#include "support/child.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Statistics, ANewGainOrSizeCompilesNothing) {
  const auto items = random_items<U32>(kManyTiles);
  const auto x = q.upload(items);
  const auto check = [&](U32 gain, std::size_t n) {
    const Guarded<U32> y(q, n);
    up::map(q, x.slice(0, n), y.buffer(), [gain](auto v) { return gain * v + 1; });
    EXPECT_TRUE(y.holds(tabulate(n, [&](std::size_t i) { return gain * items[i] + 1; })));
  };
  check(2, 1000);
  const up::Statistics before = q.device().statistics();
  check(1, 1000);
  check(0, 1000);
  check(3, 7);
  check(4, kManyTiles);
  EXPECT_EQ(q.device().statistics().kernels, before.kernels);
  EXPECT_EQ(q.device().statistics().compiled, before.compiled);
}

DEVICE_TEST(Statistics, ANewInitSizeOrQueueCompilesNothing) {
  EXPECT_TRUE(does_ordinary_work(q, 1000, 1));
  const up::Statistics before = q.device().statistics();
  EXPECT_TRUE(does_ordinary_work(q, 7, 0));
  EXPECT_TRUE(does_ordinary_work(up::Queue(q.device()), 3'000'001, 2));
  EXPECT_EQ(q.device().statistics().kernels, before.kernels);
}

DEVICE_TEST(Statistics, ARepeatedCallAllocatesNothing) {
  const auto x = q.upload(random_items<U32>(1 << 20));
  const auto y = q.allocate<U32>(x.size());
  const auto work = [&] {
    up::map(q, x + 1U, y);
    up::inclusive_scan(q, x, y);
    up::exclusive_scan(q, x, y, kMix, 7U);
    std::ignore = up::reduce(q, y).get();
  };
  work();
  const std::size_t before = q.device().statistics().allocations;
  for (int i = 0; i < 20; ++i) work();
  for (int i = 0; i < 3000; ++i) std::ignore = up::reduce(q, x.slice(0, 4)).get();
  EXPECT_EQ(q.device().statistics().allocations, before);
}

CHILD_PROGRAM(count_from_nothing) {
  const up::Queue q;
  EXPECT_EQ(q.device().statistics().kernels, 0U);

  const std::size_t allocations = q.device().statistics().allocations;
  constexpr std::size_t kCount = std::size_t{1} << 24;
  const auto x = q.allocate<U32>(kCount);
  EXPECT_GT(q.device().statistics().allocations, allocations);

  up::map(q, up::iota<U32>(kCount), x);
  EXPECT_EQ(q.device().statistics().kernels, 1U);

  for (const std::size_t n : {std::size_t{1000}, kCount / 16, kCount}) {
    up::inclusive_scan(q, x.slice(0, n), x.slice(0, n));
    std::ignore = up::reduce(q, x.slice(0, n)).get();
    EXPECT_LE(q.device().statistics().scratch_bytes, n * sizeof(U32) / 1000 + (1 << 20)) << n << " items";
  }
  EXPECT_LE(q.device().statistics().compiled, q.device().statistics().kernels);
}

DEVICE_TEST(Statistics, CountWorkAndShowLittleScratch) { EXPECT_TRUE(Child(q, "count_from_nothing").succeeds()); }

}  // namespace
}  // namespace conformance
