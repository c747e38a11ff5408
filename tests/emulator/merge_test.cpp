// The kernels that are built on a tile of chunks: the merge sort, merge, top_k and partition.

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "emulator.hpp"

namespace upsweep::test {
namespace {

/// Many items tie, and can still be told apart.
constexpr auto kCoarsely = [](auto v) { return v >> 26; };

class Merging : public WithLanes {
 protected:
  static Model model() {
    Model model = small_gpu(lanes());
    model.tuning.merge_items = 3;
    model.tuning.spans = 4;
    return model;
  }

  static std::size_t tile() { return 2 * lanes() * 3; }

  static testing::AssertionResult same_items(std::vector<std::uint32_t> found, std::vector<std::uint32_t> expected) {
    std::ranges::sort(found);
    std::ranges::sort(expected);
    return same_bits(found, expected);
  }

  Emulator gpu{model()};
  const Queue& q = gpu.queue();
};

TEST_P(Merging, SortsRowsInPlace) {
  for (const std::size_t length : {std::size_t{1}, std::size_t{7}, tile(), tile() + 1, 5 * tile() - 3}) {
    const std::size_t count = 2 + 2 * tile() / length;
    const auto items = gpu.random_items<std::uint32_t>(count * length);
    std::vector<std::size_t> offsets;
    for (std::size_t row = 0; row <= count; ++row) offsets.push_back(row * length);
    const auto x = q.upload(items);
    sort(q, rows(x, length), x, kCoarsely);
    EXPECT_TRUE(same_bits(q.download(x), reference::sort_by_offsets(items, offsets, kCoarsely))) << length;
  }
}

TEST_P(Merging, SortsSegmentsOfAnyLengths) {
  std::vector<std::size_t> offsets{0};
  for (const std::uint32_t bits : gpu.random_items<std::uint32_t>(400)) {
    const std::size_t usual = bits % 3 == 0 ? 1 : 30;
    const std::size_t most = bits % 50 == 0 ? 5 * tile() : usual;
    offsets.push_back(offsets.back() + (bits >> 8) % most);
  }
  offsets.insert(offsets.end(), 3 * tile(), offsets.back());
  for (const std::size_t length : {tile(), 2 * tile(), tile() + 1}) offsets.push_back(offsets.back() + length);
  const auto items = gpu.random_items<std::uint32_t>(offsets.back());
  const auto out = q.allocate<std::size_t>(items.size());
  argsort(q, by_offsets(q.upload(items), q.upload(offsets)), out, kCoarsely);
  EXPECT_TRUE(same_bits(q.download(out), reference::argsort_by_offsets(items, offsets, kCoarsely)));
}

TEST_P(Merging, AComparisonThatIsNoOrderLosesNothing) {
  const auto items = gpu.random_items<std::uint32_t>(4 * tile() + 5);
  const auto x = q.upload(items);
  for (const std::uint32_t mask : {0xFFFFFFFFU, 0x03FFFFFFU, 0U}) {
    const auto order = compare([&](auto a, auto b) { return (a ^ (b * 0x9E3779B9U & mask)) < b; });
    sort(q, x, x, order);
    EXPECT_TRUE(same_items(q.download(x), items)) << mask;
  }
  EXPECT_TRUE(same_bits(q.download(x), reference::sort(items))) << "the last is an order";
}

TEST_P(Merging, MergesAndLosesNothingIfTheInputIsNotSorted) {
  for (const std::size_t split : {std::size_t{0}, std::size_t{1}, 2 * tile(), 3 * tile() + 1}) {
    auto items = gpu.random_items<std::uint32_t>(3 * tile() + 1);
    const auto out = q.allocate<std::uint32_t>(items.size());
    const auto merged = [&] {
      const auto x = q.upload(items);
      merge(q, x.slice(0, split), x.slice(split, x.size() - split), out, kCoarsely);
      return q.download(out);
    };
    EXPECT_TRUE(same_items(merged(), items));
    items = reference::sort_by_offsets(items, {0, split, items.size()}, kCoarsely);
    EXPECT_TRUE(same_bits(merged(), reference::sort(items, kCoarsely)));
  }
}

TEST_P(Merging, PicksTheTopInLevels) {
  auto items = gpu.random_items<std::uint32_t>(13 * tile() + 7);
  for (const std::size_t k : {std::size_t{1}, tile() / 4, std::size_t{9}}) {
    if (k == 9) std::ranges::sort(items);  // then every item passes the bar
    const auto out = q.allocate<std::uint32_t>(k);
    top_k(q, q.upload(items), out, kCoarsely);
    EXPECT_TRUE(same_bits(q.download(out), reference::top_k(items, k, kCoarsely))) << k;
  }
}

TEST_P(Merging, Partitions) {
  const auto is_low = [](auto v) { return v < 1U << 30; };
  for (const std::size_t count : {std::size_t{1}, tile(), 7 * tile() + 1}) {
    const auto items = gpu.random_items<std::uint32_t>(count);
    const auto out = q.allocate<std::uint32_t>(count);
    const auto [expected, passed] = reference::partition(items, is_low);
    EXPECT_EQ(partition(q, q.upload(items), out, is_low).get(), passed);
    EXPECT_TRUE(same_bits(q.download(out), expected));
  }
}

RUN_WITH_EACH_LANE_COUNT(Merging);

}  // namespace
}  // namespace upsweep::test
