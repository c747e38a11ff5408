#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "emulator.hpp"
#include "gpu/nvidia.hpp"
#include "operators.hpp"

namespace upsweep::test {
namespace {

template <class T>
struct Five {
  T a, b, c, d, e;
};
template <class T>
UPSWEEP_STRUCT(Five<T>, a, b, c, d, e);

class Scan : public WithLanes {
 protected:
  /// The items in a tile of small_gpu(lanes()).
  static std::size_t tile() { return lanes() * 2 * 4; }

  /// Across the edges of a group, a warp, a tile, a tile for each block, and the first level of the tile tree.
  static std::vector<std::size_t> ragged_sizes() {
    return {1, 3, 4 * lanes() + 1, tile() - 1, tile(), tile() + 1, 6 * tile(), 6 * tile() + 2, 70 * tile() - 5};
  }
};

TEST_P(Scan, InclusiveFloatsUnderEverySchedule) {
  for (const Model& model : {small_gpu(lanes()), specialised(small_gpu(lanes()))}) {
    Emulator gpu(model);
    for (const Order order : {Order::forward, Order::reverse, Order::random}) {
      for (const std::size_t resident : {1U, 2U, 6U}) {
        gpu.set({order, resident});
        for (const std::size_t count : ragged_sizes()) ASSERT_TRUE(scans_floats(gpu, count));
      }
    }
  }
}

TEST_P(Scan, ExclusiveDoublesInPlaceFromAnInit) {
  Emulator gpu(specialised(small_gpu(lanes())));
  const Queue& q = gpu.queue();
  for (const std::size_t count : ragged_sizes()) {
    const auto items = gpu.random_items<double>(count);
    const auto buffer = q.upload(items);
    exclusive_scan(q, buffer, buffer, plus, 0.3);
    ASSERT_TRUE(same_bits(q.download(buffer), reference::exclusive_scan(items, reference::plus, 0.3)));
  }
}

TEST_P(Scan, ExclusiveShortsWithTheirTotal) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  for (const std::size_t count : ragged_sizes()) {
    auto items = gpu.random_items<std::int16_t>(count);
    const auto out = q.allocate<std::int16_t>(count + 1);
    exclusive_scan(q, q.upload(items), out);
    items.push_back(0);
    ASSERT_TRUE(same_bits(q.download(out), reference::exclusive_scan(items)));
  }
}

TEST_P(Scan, MisalignedBytesInPlace) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  for (const std::size_t count : ragged_sizes()) {
    auto items = gpu.random_items<std::uint8_t>(count + 1);
    const auto buffer = q.upload(items);
    inclusive_scan(q, buffer.slice(1, count), buffer.slice(1, count));
    std::ranges::copy(reference::inclusive_scan(std::span(items).subspan(1)), items.begin() + 1);
    ASSERT_TRUE(same_bits(q.download(buffer), items));
  }
}

TEST_P(Scan, TuplesThatDoNotCommute) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  for (const std::size_t count : ragged_sizes()) {
    const auto maps = random_maps(gpu, count);
    const auto a = q.upload(column<0>(maps));
    const auto b = q.upload(column<1>(maps));
    inclusive_scan(q, zip(a, b), zip(a, b), kCompose);
    const auto expected = reference::inclusive_scan(maps, kCompose);
    ASSERT_TRUE(same_bits(q.download(a), column<0>(expected)));
    ASSERT_TRUE(same_bits(q.download(b), column<1>(expected)));
  }
}

// A wide accumulator reads the levels of the tile tree one at a time.
TEST_P(Scan, WideTuples) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  const auto fresh = [&] { return gpu.random_items<double>(70 * tile() - 5); };
  const std::array columns = {fresh(), fresh(), fresh()};
  const std::array buffers = {q.upload(columns[0]), q.upload(columns[1]), q.upload(columns[2])};
  const auto rows = zip(buffers[0], buffers[1], buffers[2]);
  exclusive_scan(q, rows, rows);
  for (std::size_t field = 0; field < columns.size(); ++field) {
    EXPECT_TRUE(same_bits(q.download(buffers[field]), reference::exclusive_scan(columns[field])));
  }
}

TEST_P(Scan, OperatorThatGathers) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  const auto table = symmetry_table();
  const auto on_device = q.upload(table);
  for (const std::size_t count : ragged_sizes()) {
    const auto items = random_symmetries(gpu, count);
    const auto out = q.allocate<std::uint8_t>(count);
    inclusive_scan(q, q.upload(items), out, look_up_in(on_device));
    ASSERT_TRUE(same_bits(q.download(out), reference::inclusive_scan(items, look_up_in(table))));
  }
}

TEST_P(Scan, ThreeLevelsOfTiles) {
  Model model = small_gpu(lanes(), 1, 1);
  model.limits.multiprocessors = 80;
  Emulator gpu(model);
  gpu.set({Order::random, 40});
  const std::size_t tiles = lanes() * lanes() + 2 * lanes() + 3;
  EXPECT_TRUE(scans_floats(gpu, tiles * lanes() - 1));
  EXPECT_EQ(gpu.launches(), 1U);
}

// The later launches take totals from the earlier ones, and reuse the slots of the two lower levels.
TEST_P(Scan, ManyLaunchesInOneCall) {
  Model model = small_gpu(lanes(), 1, 1);
  model.tuning.batch_tiles = 64;
  Emulator gpu(model);
  const std::size_t batches = lanes() * lanes() / 64 + 3;
  EXPECT_TRUE(scans_floats(gpu, batches * 64 * lanes() - 1));
  EXPECT_EQ(gpu.launches(), batches);
  for (const std::size_t tiles : {64U, 65U, 131U, 2U}) EXPECT_TRUE(scans_floats(gpu, tiles * lanes()));
}

// They all share the queue's scratch memory, and lay it out differently.
TEST_P(Scan, DifferentKernelsTakeTurnsOnOneQueue) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  for (const std::size_t tiles : {40U, 3U, 67U, 1U, 9U}) {
    ASSERT_TRUE(scans_floats(gpu, tiles * tile() - 1));
    // Small totals look like the epochs that tag them.
    const std::vector<std::uint64_t> ones(tiles * tile(), 1);
    const auto buffer = q.upload(ones);
    ASSERT_EQ(reduce(q, buffer).get(), ones.size());
    exclusive_scan(q, buffer, buffer);
    ASSERT_TRUE(same_bits(q.download(buffer), reference::exclusive_scan(ones)));
  }
}

// An epoch comes again here, and must not find the totals that it tagged before.
TEST_P(Scan, EpochsStartAgain) {
  Model model = small_gpu(lanes());
  model.tuning.epochs = 2;
  Emulator gpu(model);
  for (const std::size_t tiles : {40U, 3U, 40U, 3U, 40U}) ASSERT_TRUE(scans_floats(gpu, tiles * tile() - 1));
}

TEST_P(Scan, TilesOfFullSize) {
  const gpu::Target nvidia = gpu::nvidia_target(3, 227 << 10, false);
  Model model{nvidia.limits, nvidia.tuning};
  if (lanes() == 64) {
    model = small_gpu(64, 4, 64);
    model.tuning.scan_bytes = 32;  // as on AMD's GPUs
  }
  Emulator gpu(model);
  for (const std::size_t count : {5000U, 200'003U}) EXPECT_TRUE(scans_floats(gpu, count));
}

TEST_P(Scan, InTwoPasses) {
  Model model = small_gpu(lanes());
  model.tuning.two_pass = 1;
  model.tuning.spans = 8;
  Emulator gpu(model);
  for (const std::size_t count : ragged_sizes()) ASSERT_TRUE(scans_floats(gpu, count));
}

// The usual tile fits neither device, and a launch fails if it asks for more than there is.
TEST_P(Scan, AHundredByteStructOnASmallDevice) {
  using Item = Five<Five<std::uint32_t>>;
  constexpr std::size_t kFields = sizeof(Item) / sizeof(std::uint32_t);
  for (const std::size_t threads : {64U, 1U}) {
    Model model{small_gpu(lanes()).limits, {}};
    model.limits.threads_per_block = threads;
    model.limits.shared_bytes_per_block = 16 << 10;
    Emulator gpu(model);
    const Queue& q = gpu.queue();
    std::vector<Item> items(70 * threads + 5);
    auto sums = gpu.random_items<std::uint32_t>(items.size() * kFields);
    std::memcpy(items.data(), sums.data(), items.size() * sizeof(Item));
    const auto x = q.upload(items);
    inclusive_scan(q, x, x);
    for (std::size_t i = kFields; i < sums.size(); ++i) sums[i] += sums[i - kFields];
    EXPECT_EQ(std::memcmp(q.download(x).data(), sums.data(), items.size() * sizeof(Item)), 0) << threads << " threads";
  }
}

RUN_WITH_EACH_LANE_COUNT(Scan);

}  // namespace
}  // namespace upsweep::test
