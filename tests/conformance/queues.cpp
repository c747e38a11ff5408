// Transfers, buffer handles, events, and work on several queues.

#include <array>
#include <list>
#include <ranges>
#include <utility>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Queues, KnowTheirDevice) {
  const up::Device device = q.device();
  EXPECT_TRUE(up::Device(device.id()) == device);
  EXPECT_FALSE(device.name().empty());
  EXPECT_GT(device.info().memory, 0U);
}

DEVICE_TEST(Queues, TransferAnySizedRange) {
  const auto x = q.upload(std::list{1, 2, 3});
  EXPECT_TRUE(same(q.download(x), {1, 2, 3}));
  q.write(x, std::views::iota(4, 7));
  std::array<int, 3> room{};
  q.read(x, room | std::views::reverse);
  EXPECT_TRUE(room == (std::array{6, 5, 4}));

  const auto flags = random_items<bool>(1001);
  EXPECT_TRUE(same(q.download(q.upload(flags)), flags));
  EXPECT_TRUE(q.download(q.upload(std::vector<char>())).empty());
  EXPECT_TRUE(q.allocate<float>(0).empty());
}

DEVICE_TEST(Queues, AreDoneWithARangeOnReturn) {
  const auto first = random_items<U32>(1 << 20, 1);
  const auto second = random_items<U32>(1 << 20, 2);
  const Guarded<U32> y(q, first.size());
  std::vector<U32> room = first;
  const auto x = q.upload(room);
  room = second;
  up::inclusive_scan(q, x, y.buffer());
  q.write(x, room);  // must also wait its turn behind the scan
  std::ranges::fill(room, 0);
  EXPECT_TRUE(y.holds(reference::inclusive_scan(first)));
  EXPECT_TRUE(same(q.download(x), second));
}

DEVICE_TEST(Queues, SlicesShareMemoryAndKeepItAlive) {
  auto whole = q.upload({0, 1, 2, 3, 4, 5});
  const auto inner = whole.slice(1, 4).slice(1, 2);
  q.write(inner, std::vector{20, 30});
  EXPECT_TRUE(same(q.download(whole), {0, 1, 20, 30, 4, 5}));
  EXPECT_TRUE(whole.slice(6, 0).empty());
  whole = q.upload({9, 9, 9, 9, 9, 9});
  EXPECT_TRUE(same(q.download(inner), {20, 30}));
}

DEVICE_TEST(Queues, EventsOrderWorkAcrossQueues) {
  const up::Queue other(q.device());
  auto want = random_items<U32>(1 << 20);
  const auto x = Guarded<U32>::copy_of(q, want);
  for (int round = 0; round < 4; ++round) {
    other.wait(q.record());
    up::inclusive_scan(other, x.buffer(), x.buffer(), kMix, 7U);
    q.wait(other.record());
    up::exclusive_scan(q, x.buffer(), x.buffer(), kMix, 7U);
    want = reference::exclusive_scan(reference::inclusive_scan(want, kMix, 7U), kMix, 7U);
  }
  EXPECT_TRUE(x.holds(want));
}

DEVICE_TEST(Queues, FinishLeavesNothingUnderWay) {
  const up::Queue other(q.device());
  const auto items = random_items<U32>(1 << 20);
  const auto want = reference::inclusive_scan(items, kMix, 7U);
  for (int round = 0; round < 4; ++round) {
    const auto x = q.upload(items);
    up::inclusive_scan(q, x, x, kMix, 7U);
    q.finish();
    EXPECT_TRUE(same(other.download(x), want));
  }
}

DEVICE_TEST(Queues, AScalarCrossesQueuesAfterAnEvent) {
  const up::Queue other(q.device());
  const auto x = q.upload(std::vector(kManyTiles, 1U));
  const auto total = up::reduce(q, x);
  other.wait(q.record());
  EXPECT_EQ(up::reduce(other, x, up::plus, total).get(), 2 * kManyTiles);
}

DEVICE_TEST(Queues, WaitForAnyEvent) {
  const up::Queue host{up::Device("cpu")};
  const up::Event of_a_dead_queue = up::Queue(q.device()).record();
  q.wait(up::Event());
  q.wait(of_a_dead_queue);
  q.wait(q.record());
  q.wait(host.record());
  host.wait(q.record());
  EXPECT_TRUE(does_ordinary_work(q));
}

DEVICE_TEST(Queues, EventsAreInOrderOfTime) {
  const up::Event start = q.record();
  EXPECT_TRUE(does_ordinary_work(q, kManyTiles));
  const up::Event end = q.record();
  EXPECT_GT(up::elapsed(start, end).count(), 0);
  EXPECT_EQ(up::elapsed(end, end).count(), 0);
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"elapsed"}, [&] { up::elapsed(up::Event(), end); }));
}

DEVICE_TEST(Queues, KeepDroppedBuffersUntilTheirWorkEnds) {
  const up::Queue other(q.device());
  const auto items = random_items<U32>(1 << 20);
  const std::vector<U32> own(items.size(), 5);
  const auto want = reference::inclusive_scan(items);
  for (int round = 0; round < 5; ++round) {
    const Guarded<U32> y(q, items.size());
    {
      const auto read = q.upload(items);
      const auto written = q.allocate<U32>(items.size());
      for (int i = 0; i < 8; ++i) up::inclusive_scan(q, read, written);
      up::map(q, written, y.buffer());
    }
    const auto first = other.upload(own);
    const auto second = other.upload(own);
    ASSERT_TRUE(y.holds(want));
    ASSERT_TRUE(same(other.download(first), own));
    ASSERT_TRUE(same(other.download(second), own));
  }
}

DEVICE_TEST(Queues, RunSideBySide) {
  const auto items = random_items<U32>(1 << 20);
  const auto want = reference::inclusive_scan(items, kMix, 7U);
  const auto x = q.upload(items);
  const std::array queues = {q, up::Queue(q.device()), up::Queue(q.device()), up::Queue(q.device())};
  std::vector<Guarded<U32>> outputs;
  outputs.reserve(queues.size());
  for (const up::Queue& queue : queues) outputs.emplace_back(queue, items.size() - 77'777 * outputs.size());
  q.finish();
  for (std::size_t turn = 0; turn < 16; ++turn) {
    const auto& y = outputs[turn % 4].buffer();
    up::inclusive_scan(queues[turn % 4], x.slice(0, y.size()), y, kMix, 7U);
  }
  for (const auto& y : outputs) EXPECT_TRUE(y.holds_part_of(want, 0));
}

}  // namespace
}  // namespace conformance
