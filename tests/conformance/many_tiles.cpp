// Inputs long enough to reach the upper levels of the tree over tiles, and repeats that look for races between tiles.

#include <array>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

/// Past 1024 + 32 + 1 tiles of 16K items.
constexpr std::size_t kLongest = (std::size_t{1} << 24) + (1 << 19) + (1 << 14) + 5;

/// Reduces cost little to check, so they try each size at which a level fills, for tiles of 1K to 16K items.
Cases long_cases(const Forms& scans, std::size_t limit) {
  Cases all = cases(scans, {limit});
  all.push_back({Form::exclusive_and_total, std::size_t{1} << 20});
  all.push_back({Form::reduce, limit});
  for (std::size_t power = std::size_t{1} << 18; power < limit; power *= 2) {
    for (const std::size_t size : {power - 1, power, power + 1}) all.push_back({Form::reduce, size});
  }
  return all;
}

DEVICE_TEST(ManyTiles, UserOperator) {
  const auto items = random_items<U32>(kLongest);
  Cases all = long_cases({Form::inclusive}, kLongest);
  all.push_back({Form::exclusive_and_total, std::size_t{1} << 23});
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(7, reference::inclusive_scan(items, kMix, 7U)), kMix, 7U));
}

DEVICE_TEST(ManyTiles, FloatSums) {
  NEEDS_EXACT(q);
  const auto items = random_items<float>(kLongest);
  EXPECT_TRUE(buffer_folds_to(q, long_cases({Form::exclusive}, kLongest), items,
                              prefixes(0, reference::inclusive_scan(items)), up::plus));
}

DEVICE_TEST(ManyTiles, ByteSums) {
  const auto items = random_items<U8>(2 * kLongest);
  EXPECT_TRUE(buffer_folds_to(q, long_cases({Form::inclusive}, items.size()), items,
                              prefixes(0, reference::inclusive_scan(items)), up::plus));
}

// Large outputs may take another kind of store, which has its own rules of alignment.
DEVICE_TEST(ManyTiles, MisalignedOutputs) {
  const auto x = q.allocate<U32>(kLongest);
  up::map(q, up::iota<U32>(kLongest), x);
  const Guarded<U32> y(q, kLongest, 1);
  up::map(q, x + 1U, y.buffer());
  EXPECT_TRUE(y.holds(tabulate(kLongest, [](std::size_t i) { return static_cast<U32>(i + 1); })));
  up::inclusive_scan(q, x, y.buffer());
  EXPECT_TRUE(y.holds(tabulate(kLongest, [](std::size_t i) { return static_cast<U32>(i * (i + 1) / 2); })));
}

/// Takes turns between two inputs, so that a total left over from the last call is never the right one.
void repeat(const up::Queue& q, int times) {
  constexpr std::size_t kCount = 1'200'007;
  std::array<up::Buffer<U32>, 2> scales;
  std::array<up::Buffer<U32>, 2> offsets;
  std::array<std::vector<U32>, 2> single;
  std::array<std::vector<U32>, 2> paired;
  for (std::size_t side = 0; side < 2; ++side) {
    const auto a = random_items<U32>(kCount, side, Data::factors);
    const auto b = random_items<U32>(kCount, side + 2);
    scales[side] = q.upload(a);
    offsets[side] = q.upload(b);
    single[side] = reference::inclusive_scan(b, kMix, 7U);
    paired[side] = column<1>(reference::inclusive_scan(zipped(a, b), kAffine));
  }
  const Guarded<U32> y(q, kCount);
  const Guarded<U32> z(q, kCount);
  for (int time = 0; time < times; ++time) {
    const std::size_t side = time % 2 == 0 ? 0 : 1;
    up::inclusive_scan(q, offsets[side], y.buffer(), kMix, 7U);
    up::inclusive_scan(q, up::zip(scales[side], offsets[side]), up::zip(up::discard, z.buffer()), kAffine);
    ASSERT_EQ(up::reduce(q, offsets[side], kMix, 7U).get(), single[side].back()) << "at repeat " << time;
    ASSERT_TRUE(y.holds(single[side])) << ", at repeat " << time;
    ASSERT_TRUE(z.holds(paired[side])) << ", at repeat " << time;
  }
}

DEVICE_TEST(ManyTiles, SameBitsTwentyTimes) { repeat(q, 20); }

DEVICE_TEST(ManyTiles, SameBitsAThousandTimes) {
  NEEDS_FULL();
  repeat(q, 1000);
}

}  // namespace
}  // namespace conformance
