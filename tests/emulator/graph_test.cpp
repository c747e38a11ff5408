// Calls that are captured once and replayed. The sanitizer sees any memory that a graph uses after it was let go.

#include <cstdint>
#include <span>
#include <vector>

#include "emulator.hpp"

namespace upsweep::test {
namespace {

// Nothing here depends on the number of lanes.
class Graphs : public WithLanes {
 protected:
  static constexpr std::size_t kCount = 5000;

  static void replay(const Graph& graph) {
    for (const auto& work : graph) work();
  }

  Emulator gpu{small_gpu(lanes())};
  const Queue& q = gpu.queue();
  Buffer<float> x = q.upload(gpu.random_items<float>(kCount));
  Buffer<float> y = q.allocate<float>(kCount);
};

TEST_P(Graphs, ReplayOnNewDataAmongOtherCalls) {
  Scalar<float> total;
  const Graph graph = gpu.capture([&] {
    const auto dropped = q.allocate<float>(kCount);
    inclusive_scan(q, x, dropped);
    inclusive_scan(q, dropped, y);
    total = reduce(q, x);
    for (int scalars = 0; scalars < 200; ++scalars) std::ignore = reduce(q, x.slice(0, 1));
  });
  for (std::size_t round = 0; round < 3; ++round) {
    const auto items = gpu.random_items<float>(kCount);
    q.write(x, items);
    replay(graph);
    EXPECT_TRUE(same_bits(q.download(y), reference::inclusive_scan(reference::inclusive_scan(items))));
    EXPECT_EQ(total.get(), reference::reduce(items));
    EXPECT_TRUE(scans_floats(gpu, 3000 * (round + 1)));
  }
}

TEST_P(Graphs, KeepScratchThatLaterCallsOutgrow) {
  const auto offsets = q.upload<int>({0, 7, 7, kCount});
  const auto items = gpu.random_items<std::uint32_t>(kCount);
  const auto in = q.upload(items);
  const auto sums = q.allocate<std::uint32_t>(3);
  reduce(q, by_offsets(in, offsets), sums);
  const auto expected = q.download(sums);
  const Graph graph = gpu.capture([&] { reduce(q, by_offsets(in, offsets), sums); });

  reduce(q, by_offsets(q.upload(std::vector<std::uint32_t>(8 * kCount)), q.upload<int>({0, 1, 2, 8 * kCount})), sums);
  q.finish();
  replay(graph);
  EXPECT_TRUE(same_bits(q.download(sums), expected));
}

TEST_P(Graphs, ReportABadIndexAfterAnyReplay) {
  const auto index = q.upload({0});
  const auto gather = [&] { map(q, index, y.slice(0, 1), [&](auto i) { return x[i]; }); };
  gather();
  const Graph graph = gpu.capture(gather);
  replay(graph);
  EXPECT_NO_THROW(q.finish());
  q.write(index, std::vector{-1});
  replay(graph);
  EXPECT_THROW(q.finish(), Error);
  EXPECT_NO_THROW(q.finish());
}

INSTANTIATE_TEST_SUITE_P(, Graphs, testing::Values(32), testing::PrintToStringParamName());

}  // namespace
}  // namespace upsweep::test
