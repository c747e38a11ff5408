// Scans whose tiles keep a bit for each item: copy_if, and those by key.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "emulator.hpp"
#include "operators.hpp"

namespace upsweep::test {
namespace {

class Flags : public WithLanes {
 protected:
  /// Its threads have a whole word of flags.
  static Model wide_model() { return specialised(small_gpu(lanes(), 2, 32)); }

  /// Across the edges of a group, a thread, a warp and a tile, and with several rounds for a block.
  static std::vector<std::size_t> sizes(std::size_t items) {
    const std::size_t tile = 2 * lanes() * items;
    return {1, 3, items, items + 1, tile / 2, tile / 2 + 2, tile - 1, tile, tile + 1, 25 * tile - 6};
  }

  /// Runs whose mean length is `mean`.
  static std::vector<std::uint32_t> random_keys(Emulator& gpu, std::size_t count, std::uint32_t mean) {
    auto keys = gpu.random_items<std::uint32_t>(count);
    for (std::size_t i = 1; i < count; ++i) keys[i] = keys[i] % mean == 0 ? keys[i - 1] + 1 : keys[i - 1];
    return keys;
  }
};

// Keeping all overfills a warp's list.
TEST_P(Flags, CopyIfKeepsNoneSomeOrAll) {
  Emulator gpu(wide_model());
  const Queue& q = gpu.queue();
  for (const std::size_t count : sizes(32)) {
    for (const float bound : {-2.0F, -0.9F, 0.0F, 2.0F}) {
      const auto is_kept = [bound](auto v) { return v < bound; };
      const auto items = gpu.random_items<float>(count);
      std::vector<float> want;
      std::ranges::copy_if(items, std::back_inserter(want), is_kept);
      const auto out = q.allocate<float>(want.size());
      ASSERT_EQ(copy_if(q, q.upload(items), out, is_kept).get(), want.size()) << count << " items below " << bound;
      ASSERT_TRUE(same_bits(q.download(out), want));
    }
  }
}

TEST_P(Flags, ExclusiveScanByKey) {
  Emulator gpu(specialised(small_gpu(lanes(), 2, 8)));
  const Queue& q = gpu.queue();
  for (const std::size_t count : sizes(8)) {
    const auto keys = random_keys(gpu, count, 9);
    const auto items = gpu.random_items<std::uint32_t>(count);
    const auto x = q.upload(items);
    exclusive_scan(q, by_key(x, q.upload(keys)), x, plus, 3U);
    const auto offsets = reference::offsets_of_runs(keys);
    ASSERT_TRUE(same_bits(q.download(x), reference::exclusive_scan_by_offsets(items, offsets, reference::plus, 3U)));
  }
}

// The operator gathers, so it must see no padding.
TEST_P(Flags, ReduceByKeyWithAnOperatorThatGathers) {
  Emulator gpu(small_gpu(lanes(), 2, 8));
  const Queue& q = gpu.queue();
  const auto table = symmetry_table();
  const auto on_device = q.upload(table);
  for (const std::size_t count : sizes(8)) {
    for (const std::uint32_t mean : {1U, 20U}) {
      const auto keys = random_keys(gpu, count, mean);
      const auto offsets = reference::offsets_of_runs(keys);
      const auto items = random_symmetries(gpu, count);
      const auto out = q.allocate<std::uint8_t>(offsets.size() - 1);
      ASSERT_EQ(reduce(q, by_key(q.upload(items), q.upload(keys)), out, look_up_in(on_device)).get(), out.size());
      ASSERT_TRUE(same_bits(q.download(out), reference::reduce_by_offsets(items, offsets, look_up_in(table))));
    }
  }
}

RUN_WITH_EACH_LANE_COUNT(Flags);

}  // namespace
}  // namespace upsweep::test
