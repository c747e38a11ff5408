// Memory that is dropped and allocated again, while work on it may still be under way.

#include <array>
#include <random>
#include <vector>

#include "support/child.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Pool, ServesALoopThatAllocates) {
  const auto items = random_items<U32>(kManyTiles);
  auto x = q.upload(items);
  const auto step = [&] {
    const auto next = q.allocate<U32>(x.size());
    up::map(q, x + 1U, next);
    x = next;
  };
  step();
  const std::size_t before = q.device().statistics().allocations;
  for (int round = 1; round < 200; ++round) step();
  EXPECT_EQ(q.device().statistics().allocations, before);
  EXPECT_TRUE(same(q.download(x), tabulate(items.size(), [&](std::size_t i) { return items[i] + 200; })));
}

DEVICE_TEST(Pool, ANewBufferMayGoStraightToAnotherQueue) {
  const auto x = q.upload(random_items<U32>(is_cpu(q) ? 1 << 12 : 1 << 22));
  q.finish();
  const std::vector<U32> fives(1 << 10, 5);
  for (int round = 0; round < 4; ++round) {
    q.device().trim();
    const up::Queue busy(q.device());
    {
      const auto dropped = busy.allocate<U32>(x.size());
      for (int i = 0; i < 30; ++i) up::map(busy, x + 1U, dropped);
    }
    const auto fresh = busy.allocate<U32>(x.size()).slice(0, fives.size());
    if (round % 2 == 0) {
      q.write(fresh, fives);
    } else {
      up::fill(q, fresh, 5U);
    }
    busy.finish();
    ASSERT_TRUE(same(q.download(fresh), fives)) << "in round " << round;
  }
}

DEVICE_TEST(Pool, NeverGivesTwoBuffersOneBlock) {
  struct Live {
    up::Buffer<U32> buffer;
    std::size_t queue = 0;
    U32 value = 0;
  };
  const std::array queues = {q, up::Queue(q.device()), up::Queue(q.device())};
  std::array<Live, 6> live;
  std::mt19937 random(7);
  for (U32 value = 0; value < 600; ++value) {
    Live& one = live[random() % live.size()];
    if (random() % 8 == 0) {
      ASSERT_TRUE(same(queues[one.queue].download(one.buffer), std::vector<U32>(one.buffer.size(), one.value)));
    }
    one = {};
    one = {queues[random() % 3].allocate<U32>(20'000 + random() % 4 * 1000), random() % 3, value};
    up::fill(queues[one.queue], one.buffer, value);
  }
}

CHILD_PROGRAM(use_temporaries_and_trim) {
  const up::Queue q;
  const auto x = q.upload(std::vector<U32>(1 << 22, 1));
  const auto sums = q.allocate<U32>(1);
  EXPECT_TRUE(does_ordinary_work(q));
  up::map(q, up::iota(1), sums, [&](auto i) { return x[i + 1]; });  // the queue keeps its records of faults
  EXPECT_EQ(up::reduce(q, x).get(), x.size());                      // and the device a block for Scalars
  q.device().trim();
  const up::Statistics before = q.device().statistics();
  EXPECT_EQ(before.cached_bytes, 0U);

  up::reduce(q, up::by_key(x, x), up::sink([&](auto run, auto sum) { up::store(sums, run, sum); }));
  EXPECT_TRUE(same(q.download(sums), {1 << 22}));
  EXPECT_GE(q.device().statistics().cached_bytes, x.size() * sizeof(U32));
  EXPECT_TRUE(is_cpu(q) || q.device().statistics().scratch_bytes == before.scratch_bytes);  // its threads keep tiles
  q.device().trim();
  EXPECT_EQ(q.device().statistics().cached_bytes, 0U);
}

DEVICE_TEST(Pool, TakesTemporariesBackAndCanBeTrimmed) {
  EXPECT_TRUE(Child(q, "use_temporaries_and_trim", {{"UPSWEEP_POOL_MIB", "64"}}).succeeds());
}

}  // namespace
}  // namespace conformance
