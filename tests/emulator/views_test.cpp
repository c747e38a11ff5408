// Kernels that turn a stream in shared memory, and those that cut their own launch down to a count.

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "emulator.hpp"

namespace upsweep::test {
namespace {

class Views : public WithLanes {};

TEST_P(Views, TransposeOnBothSides) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  constexpr std::size_t kHeight = 70;
  constexpr std::size_t kWidth = 45;
  const auto items = gpu.random_items<float>(kHeight * kWidth);
  const auto x = q.upload(items);
  map(q, transposed(x, kHeight, kWidth) + q.upload(items), transposed(x, kHeight, kWidth));
  std::vector<float> want = items;
  for (std::size_t i = 0; i < want.size(); ++i) want[i] += items[i % kWidth * kHeight + i / kWidth];
  EXPECT_TRUE(same_bits(q.download(x), want));
}

// The blocks that a count leaves idle must not upset the tickets, which the next scan relies on.
TEST_P(Views, ScanAndReduceUpToACount) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  const auto items = gpu.random_items<float>(20'000);
  const auto x = q.upload(items);
  for (const std::size_t count : {0U, 5U, 1500U, 9001U, 20'000U}) {
    const auto y = q.upload(items);
    const auto in = first(x, evaluate(q, count));
    inclusive_scan(q, in, y);
    const auto own = std::span(items).first(count);
    std::vector<float> want = items;
    std::ranges::copy(reference::inclusive_scan(own), want.begin());
    EXPECT_TRUE(same_bits(q.download(y), want)) << count;
    EXPECT_EQ(reduce(q, in).get(), reference::reduce(own)) << count;
  }
}

// A count leaves fewer merges, and fewer levels of a top_k, than were launched.
TEST_P(Views, OrderUpToACount) {
  Model model = small_gpu(lanes());
  model.tuning.merge_items = 3;
  Emulator gpu(model);
  const Queue& q = gpu.queue();
  const auto items = gpu.random_items<int>(6000);
  for (const std::size_t count : {0U, 3U, 1100U, 6000U}) {
    const auto x = q.upload(items);
    const auto best = q.upload(std::vector<int>(5));
    const auto in = first(x, evaluate(q, count));
    top_k(q, in, best);
    sort(q, in, x, compare(std::greater()));
    auto want = items;
    std::ranges::sort(std::span(want).first(count), std::greater());
    EXPECT_TRUE(same_bits(q.download(x), want)) << count;
    want.resize(std::min<std::size_t>(count, 5));
    want.resize(5);
    EXPECT_TRUE(same_bits(q.download(best), want)) << count;
  }
}

RUN_WITH_EACH_LANE_COUNT(Views);

}  // namespace
}  // namespace upsweep::test
