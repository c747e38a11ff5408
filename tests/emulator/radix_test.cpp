// The radix sort. Unless a test says otherwise, a warp's atomics are served in random order, so most tiles fail their
// check and are ranked again.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "emulator.hpp"

namespace upsweep::test {
namespace {

class Radix : public WithLanes {
 protected:
  static constexpr std::size_t kTile = 256 * 3;

  static Model model() {
    Model model = small_gpu(lanes(), 256 / lanes());
    model.limits.multiprocessors = 1;
    model.tuning.radix_threads = 256;
    model.tuning.radix_blocks = 1;
    model.tuning.radix_bytes = 12;
    model.tuning.radix_length = 256;
    return model;
  }

  /// Its check always passes.
  static Model trusting() {
    Model mutant = model();
    mutant.mutate = replacing("radix_pass.h", "shared(c)->is_spoilt == 0 && !RANKS_BY_VOTES", "true");
    return mutant;
  }

  /// With only the bits of `mask`. Every third key is the same, so that it is ranked by a vote.
  static std::vector<std::uint16_t> keys(Emulator& gpu, std::size_t count, std::uint16_t mask = 0xFFFF) {
    auto items = gpu.random_items<std::uint16_t>(count);
    for (std::size_t i = 0; i < count; ++i) items[i] = (i % 3 == 0 && i > 2 * kTile ? 0x1234 : items[i]) & mask;
    return items;
  }

  static testing::AssertionResult sorts_keys(Emulator& gpu, const std::vector<std::uint16_t>& items) {
    const auto x = gpu.queue().upload(items);
    sort(gpu.queue(), x, x);
    return same_bits(gpu.queue().download(x), reference::sort(items));
  }

  /// Each of two rows.
  static testing::AssertionResult sorts_positions(Emulator& gpu, std::size_t length) {
    const Queue& q = gpu.queue();
    const auto items = keys(gpu, 2 * length, 0x0F0F);
    const auto out = q.allocate<std::size_t>(items.size());
    argsort(q, rows(q.upload(items), length), out);
    return same_bits(q.download(out), reference::argsort_by_offsets(items, {0, length, 2 * length}));
  }
};

TEST_P(Radix, SortsKeysWhicheverDigitsVary) {
  Emulator gpu(model());
  for (const int mask : {0xFFFF, 0xFF00, 0x00FF, 0}) {
    const std::size_t before = gpu.launches();
    EXPECT_TRUE(sorts_keys(gpu, keys(gpu, 5 * kTile + 1, static_cast<std::uint16_t>(mask)))) << mask;
    EXPECT_EQ(gpu.launches() - before, 3U) << "a count and two passes";
  }
}

TEST_P(Radix, NeverTakesPaddingForAKey) {
  Emulator gpu(model());
  std::vector<std::uint16_t> items(kTile - 1);
  items.back() = 255;
  for (int round = 0; round < 10; ++round) EXPECT_TRUE(sorts_keys(gpu, items));
}

TEST_P(Radix, IsStableInAnyOrderOfBlocks) {
  Emulator gpu(model());
  for (const Order order : {Order::reverse, Order::random}) {
    gpu.set({order, 3});
    EXPECT_TRUE(sorts_positions(gpu, 3 * kTile - 1));
  }
}

TEST_P(Radix, NeedsItsCheckOnlyIfAtomicsAreOutOfOrder) {
  Emulator gpu(trusting());
  gpu.set({.shuffles_lanes = false});
  EXPECT_TRUE(sorts_keys(gpu, keys(gpu, 4 * kTile + 1)));
  EXPECT_TRUE(sorts_positions(gpu, 2 * kTile + 1));
  gpu.set({});
  EXPECT_FALSE(sorts_keys(gpu, keys(gpu, 4 * kTile + 1)));
  EXPECT_FALSE(sorts_positions(gpu, 2 * kTile + 1));
}

TEST_P(Radix, RanksNothingAgainIfAtomicsAreInOrder) {
  Model mutant = model();
  mutant.mutate = replacing("radix_pass.h", "rank_by_votes(c, shared(c)->digit",
                            "__builtin_trap(); rank_by_votes(c, shared(c)->digit");
  Emulator gpu(mutant);
  gpu.set({.shuffles_lanes = false});
  EXPECT_TRUE(sorts_keys(gpu, keys(gpu, 4 * kTile + 1)));
  EXPECT_TRUE(sorts_positions(gpu, 2 * kTile + 1));
}

TEST_P(Radix, ACapturedSortRunsAgain) {
  Emulator gpu(model());
  const Queue& q = gpu.queue();
  const auto x = q.upload(keys(gpu, 3 * kTile));
  const Graph graph = gpu.capture([&] { sort(q, x, x); });
  for (const int mask : {0x00FF, 0xFFFF}) {
    const auto items = keys(gpu, x.size(), static_cast<std::uint16_t>(mask));
    q.write(x, items);
    for (const auto& work : graph) work();
    EXPECT_TRUE(same_bits(q.download(x), reference::sort(items)));
  }
}

TEST_P(Radix, StopsAtACount) {
  Emulator gpu(model());
  const Queue& q = gpu.queue();
  const auto items = keys(gpu, 4 * kTile);
  for (const std::size_t count : {std::size_t{0}, std::size_t{1}, kTile + 5}) {
    const auto x = q.upload(items);
    sort(q, first(x, evaluate(q, count)), x);
    auto want = items;
    std::ranges::sort(std::span(want).first(count));
    EXPECT_TRUE(same_bits(q.download(x), want)) << count;
  }
}

RUN_WITH_EACH_LANE_COUNT(Radix);

}  // namespace
}  // namespace upsweep::test
