#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "emulator.hpp"
#include "operators.hpp"

namespace upsweep::test {
namespace {

/// Across the edges of a group, a warp, a block and a warp of blocks.
const std::vector<std::size_t> kSizes = {1, 3, 257, 1024, 1025, 4099, 150'001};

using Map = WithLanes;
using Reduce = WithLanes;

TEST_P(Map, ReadsAndWritesExactlyItsItems) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  for (const std::size_t count : kSizes) {
    const auto x = gpu.random_items<float>(count);
    const auto k = gpu.random_items<std::uint8_t>(count);
    const auto out = q.allocate<float>(count);
    map(q, zip(reverse(q.upload(x)), q.upload(k)), out, [](auto a, auto b) { return sqrt(abs(a)) * a + b; });
    std::vector<float> expected(count);
    for (std::size_t i = 0; i < count; ++i) {
      const float a = x[count - 1 - i];
      expected[i] = std::sqrt(std::abs(a)) * a + static_cast<float>(k[i]);
    }
    ASSERT_TRUE(same_bits(q.download(out), expected));
  }
}

// Each slice has a slot to read and one to store, which makes more slots than a kernel has parameters for.
TEST(ManySlots, ShareTheirBuffersParameters) {
  constexpr std::size_t kSlices = 60;
  Emulator gpu(small_gpu(32));
  const Queue& q = gpu.queue();
  auto items = gpu.random_items<std::uint32_t>(3 * kSlices);
  const auto all = q.upload(items);
  for_each(q, 3, [&](auto i) {
    for (std::size_t s = 0; s < kSlices; ++s) store(all.slice(3 * s, 3), i, all.slice(3 * s, 3)[i] + s);
  });
  for (std::size_t i = 0; i < items.size(); ++i) items[i] += static_cast<std::uint32_t>(i / 3);
  EXPECT_TRUE(same_bits(q.download(all), items));
}

TEST_P(Reduce, FloatsInOneLaunchUnderEverySchedule) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  for (const Schedule schedule : {Schedule{Order::forward, 6}, {Order::reverse, 1}, {Order::random, 3}}) {
    gpu.set(schedule);
    for (const std::size_t count : kSizes) {
      const auto items = gpu.random_items<float>(count);
      const std::size_t before = gpu.launches();
      ASSERT_TRUE(same_bits<float>({reduce(q, q.upload(items)).get()}, {reference::reduce(items)})) << count;
      ASSERT_EQ(gpu.launches(), before + 1);
    }
  }
}

// With few spans, each warp takes many rounds.
TEST_P(Reduce, TuplesThatDoNotCommuteInLongSpans) {
  Model model = small_gpu(lanes());
  model.tuning.spans = 8;
  Emulator gpu(model);
  const Queue& q = gpu.queue();
  const Affine init(3, 5);
  for (const std::size_t count : kSizes) {
    const auto maps = random_maps(gpu, count);
    const auto total = reduce(q, zip(q.upload(column<0>(maps)), q.upload(column<1>(maps))), kCompose, init);
    ASSERT_EQ(total.get(), reference::reduce(maps, kCompose, init)) << count;
  }
}

TEST_P(Reduce, BytesWithAnOperatorThatGathers) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  const auto table = symmetry_table();
  const auto on_device = q.upload(table);
  const auto out = q.allocate<std::uint8_t>(1);
  for (const std::size_t count : kSizes) {
    const auto items = random_symmetries(gpu, count);
    reduce(q, q.upload(items), out, look_up_in(on_device));
    ASSERT_TRUE(same_bits(q.download(out), {reference::reduce(items, look_up_in(table))})) << count;
  }
}

// Kernels are C++ here, as on CUDA and HIP, where a member named after field 32 could hide the type f32.
TEST(ManyFields, NoneHidesItsType) {
  Emulator gpu(small_gpu(32));
  const Queue& q = gpu.queue();
  const auto items = gpu.random_items<float>(300);
  const auto x = q.upload(items);
  const auto total = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return reduce(q, zip((static_cast<void>(I), x)...)).get();
  }(std::make_index_sequence<34>{});
  EXPECT_TRUE(same_bits<float>({std::get<32>(total), std::get<33>(total)}, std::vector(2, reference::reduce(items))));
}

RUN_WITH_EACH_LANE_COUNT(Map);
RUN_WITH_EACH_LANE_COUNT(Reduce);

}  // namespace
}  // namespace upsweep::test
