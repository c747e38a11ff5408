// One array on several devices, and copies between them. The other device is the CPU's, which every machine has.

#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>
#include <upsweep/cpu.hpp>
#include <vector>

#include "support/cuts.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

struct Shards {
  Shards(const up::Queue& q, const std::vector<U32>& items, std::size_t seed) {
    for (const auto [first, count] : random_stretches(items.size(), seed + 1, seed)) {
      queues.push_back(queues.size() % 3 == 1 ? up::Queue(up::Device("cpu")) : up::Queue(q.device()));
      buffers.push_back(queues.back().upload(std::span(items).subspan(first, count)));
    }
  }

  [[nodiscard]] std::vector<U32> joined() const {
    std::vector<U32> all;
    for (std::size_t s = 0; s < queues.size(); ++s)
      std::ranges::copy(queues[s].download(buffers[s]), std::back_inserter(all));
    return all;
  }

  std::vector<up::Queue> queues;
  std::vector<up::Buffer<U32>> buffers;
};

DEVICE_TEST(Shards, GiveTheBitsOfOneCall) {
  for (const std::size_t size : {0U, 5U, 150'001U}) {
    const auto items = random_items<U32>(size);
    for (std::size_t seed = 0; seed < 5; ++seed) {
      const Shards x(q, items, seed);
      const Shards y(q, items, seed);
      EXPECT_EQ(up::sharded::reduce(x.queues, x.buffers, kMix, 7U).get(), reference::reduce(items, kMix, 7U));
      up::sharded::exclusive_scan(y.queues, y.buffers, y.buffers, kMix, 7U);
      EXPECT_TRUE(same(y.joined(), reference::exclusive_scan(items, kMix, 7U)));
      up::sharded::inclusive_scan(x.queues, x.buffers, x.buffers, kMix);
      EXPECT_TRUE(same(x.joined(), reference::inclusive_scan(items, kMix)));
    }
  }
}

DEVICE_TEST(Shards, AreAllCheckedBeforeAnyIsWritten) {
  const auto items = random_items<U32>(1000);
  const Shards x(q, items, 2);
  auto outputs = x.buffers;
  outputs.back() = x.queues.back().allocate<U32>(2000);
  const auto scan = [&] { up::sharded::inclusive_scan(x.queues, x.buffers, outputs, kMix); };
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"sizes differ"}, scan));
  outputs.pop_back();
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"3 queues", "2 outputs"}, scan));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"at least one"},
                         [] { std::ignore = up::sharded::reduce({}, std::vector<up::Buffer<U32>>()); }));
  EXPECT_TRUE(same(x.joined(), items));
}

DEVICE_TEST(Shards, MayNotWriteOverEachOther) {
  const Guarded<U32> guarded(q, 9);
  const auto& x = guarded.buffer();
  const std::vector inputs = {x.slice(0, 4), x.slice(4, 4)};
  const std::vector outputs = {x.slice(0, 5), x.slice(4, 5)};
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"shard 0 overlaps", "shard 1"},
                         [&] { up::sharded::exclusive_scan({q, q}, inputs, outputs); }));
  EXPECT_TRUE(guarded.is_untouched());
}

DEVICE_TEST(Copies, GoThroughPinnedMemoryInOrder) {
  const auto items = random_items<U32>(kManyTiles);
  const auto x = q.allocate<U32>(items.size());
  const auto out = q.allocate_pinned<U32>(items.size() + 1);
  {
    const auto dropped = q.allocate_pinned<U32>(items.size());
    std::ranges::copy(items, up::cpu::native(dropped).begin());
    up::copy(q, dropped, x);
  }
  up::inclusive_scan(q, x, x, kMix);
  up::copy(q, x, out.slice(1, items.size()));
  q.record().wait();
  const std::span results = up::cpu::native(out).subspan(1);
  EXPECT_TRUE(same({results.begin(), results.end()}, reference::inclusive_scan(items, kMix)));
}

DEVICE_TEST(Copies, GoBetweenAnyTwoDevices) {
  const auto items = random_items<U8>(is_full_run() ? 20'000'003 : 100'003);
  const auto x = Guarded<U8>::copy_of(q, items, 1);
  for (const up::DeviceInfo& info : {q.device().info(), up::Device("cpu").info(), up::devices().front()}) {
    const up::Queue other{up::Device(info.id)};
    const Guarded<U8> there(other, items.size(), 2);
    const Guarded<U8> back(q, items.size());
    up::copy(q, x.buffer(), other, there.buffer());
    up::copy(other, there.buffer(), q, back.buffer());
    EXPECT_TRUE(there.holds(items)) << info.id;
    EXPECT_TRUE(back.holds(items)) << info.id;
  }
}

DEVICE_TEST(Copies, RefuseWhatDoesNotFit) {
  const Guarded<U32> x(q, 10);
  const auto pinned = q.allocate_pinned<U32>(9);
  EXPECT_TRUE(
      fails_with(up::Errc::invalid_argument, {"copy", "sizes differ"}, [&] { up::copy(q, pinned, x.buffer()); }));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"upsweep::copy", "overlaps"},
                         [&] { up::copy(q, x.buffer().slice(0, 9), x.buffer().slice(1, 9)); }));
  EXPECT_TRUE(fails_with(up::Errc::out_of_memory, {}, [&] { std::ignore = q.allocate_pinned<U8>(U64{1} << 50); }));
  EXPECT_TRUE(x.is_untouched());
  if (is_cpu(q)) return;
  const up::Queue host{up::Device("cpu")};
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"a queue of each"},
                         [&] { up::copy(host, x.buffer().slice(0, 9), pinned); }));
}

}  // namespace
}  // namespace conformance
