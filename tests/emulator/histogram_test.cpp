// Bins that fit in shared memory many times, once, in parts, and not at all.

#include <cstdint>
#include <vector>

#include "emulator.hpp"

namespace upsweep::test {
namespace {

class Bins : public WithLanes {
 protected:
  /// A few of them are busy.
  static std::vector<std::uint32_t> random_bins(Emulator& gpu, std::size_t count, std::size_t bins) {
    auto indices = gpu.random_items<std::uint32_t>(count);
    for (std::uint32_t& index : indices) index = static_cast<std::uint32_t>(index / 4 % (index % 4 == 0 ? 2 : bins));
    return indices;
  }

  /// Its blocks split the bins wherever they can, whatever a sample shows.
  static Model splitting() {
    Model model = small_gpu(lanes());
    model.tuning.bin_room = 512;
    model.mutate = replacing("histogram.h", "is_so = *pairs >", "is_so = 0 >");
    return model;
  }
};

TEST_P(Bins, CountsInEachKindOfSharedMemory) {
  Emulator gpu(splitting());
  const Queue& q = gpu.queue();
  for (const std::size_t bins : {3, 50, 129, 600, 1001, 1500, 3000, 7000}) {
    const auto indices = random_bins(gpu, 20'011, bins);
    std::vector<std::uint32_t> want(bins);
    for (const std::uint32_t index : indices) ++want[index];
    const auto counts = q.allocate<std::uint32_t>(bins);
    histogram(q, q.upload(indices), counts);
    ASSERT_TRUE(same_bits(q.download(counts), want)) << bins << " bins";
  }
}

// The last bin has neighbours in its word that are no bins.
TEST_P(Bins, PackedCountsCarryIntoEachOther) {
  Emulator gpu(splitting());
  const Queue& q = gpu.queue();
  auto indices = gpu.random_items<std::uint32_t>(100'000);
  for (std::uint32_t& index : indices) index = 296 + index % 6;
  indices.resize(200'000, 297);
  const auto counts = q.allocate<std::uint64_t>(302);
  histogram(q, q.upload(indices), counts);
  ASSERT_TRUE(same_bits(q.download(counts), reference::histogram(indices, counts.size())));
}

// With the split taken out, only a histogram that chooses the cache has counts.
TEST_P(Bins, BusyOnesGoThroughTheCache) {
  Model model = splitting();
  model.tuning.bin_room = 16 << 10;
  model.mutate = replacing("histogram.h", "take_shares(c, cells);", "");
  Emulator gpu(model);
  const Queue& q = gpu.queue();
  const auto counts = q.allocate<std::size_t>(15'000);
  const auto busy = random_bins(gpu, 200'003, counts.size());
  histogram(q, q.upload(busy), counts);
  EXPECT_TRUE(same_bits(q.download(counts), reference::histogram(busy, counts.size())));
  histogram(q, iota(counts.size()), counts);
  EXPECT_TRUE(same_bits(q.download(counts), std::vector<std::size_t>(counts.size())));
}

// The places have many slots each, one each, and fewer.
TEST_P(Bins, AMapDefersAdditionsThatNobodyReads) {
  Model model = small_gpu(lanes());
  model.tuning.add_room = 2048;
  Emulator gpu(model);
  const Queue& q = gpu.queue();
  const auto items = gpu.random_items<std::uint64_t>(30'011);
  for (const std::size_t bins : {2, 60, 1000}) {
    const auto indices = random_bins(gpu, items.size(), bins);
    const auto sums = q.upload(std::vector<std::uint64_t>(bins));
    const auto counts = q.upload(std::vector<std::int32_t>(bins));
    for_each(q, zip(q.upload(indices), q.upload(items)), [&](auto bin, auto item) {
      atomic_add(sums, bin, item);
      atomic_add(counts, bin, -1);
    });
    std::vector<std::int32_t> want(bins);
    for (const std::uint32_t index : indices) --want[index];
    ASSERT_TRUE(same_bits(q.download(sums), reference::reduce_by_index(items, indices, bins))) << bins << " bins";
    ASSERT_TRUE(same_bits(q.download(counts), want)) << bins << " bins";
  }
}

TEST_P(Bins, BlocksThatSplitThemSkipABadIndex) {
  Emulator gpu(splitting());
  const Queue& q = gpu.queue();
  const auto counts = q.allocate<std::uint32_t>(301);
  histogram(q, q.upload<std::uint32_t>({0, 301, 300, 101, 300}), counts);
  EXPECT_THROW(q.finish(), Error);
  std::vector<std::uint32_t> want(counts.size());
  want[0] = want[101] = 1;
  want[300] = 2;
  ASSERT_TRUE(same_bits(q.download(counts), want));
}

TEST_P(Bins, WideSumsCarryWithNoWideAtomics) {
  Model model = small_gpu(lanes());
  model.limits.has_wide_atomics = false;
  model.tuning.bin_room = 512;
  Emulator gpu(model);
  const Queue& q = gpu.queue();
  const auto items = gpu.random_items<std::uint64_t>(5000);
  const auto indices = random_bins(gpu, items.size(), 100);
  std::vector<std::uint64_t> want(100);
  for (std::size_t i = 0; i < items.size(); ++i) want[indices[i]] += items[i];
  const auto sums = q.allocate<std::uint64_t>(want.size());
  reduce(q, by_index(q.upload(items), q.upload(indices)), sums);
  ASSERT_TRUE(same_bits(q.download(sums), want));
}

RUN_WITH_EACH_LANE_COUNT(Bins);

}  // namespace
}  // namespace upsweep::test
