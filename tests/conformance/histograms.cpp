// Counting the indices that name each bin.

#include <vector>

#include "support/bins.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Histograms, CountAnyNumberOfBins) {
  for (const std::size_t bins : Sizes{1, 2, 4, 31, 32, 33, 256, 257, 2049, 4096, 12'289, 65'536, 1'000'003}) {
    ASSERT_TRUE(is_counted(q, random_indices(kManyTiles, bins), bins));
  }
}

DEVICE_TEST(Histograms, CountAnyNumberOfIndices) {
  ASSERT_TRUE(is_counted(q, {}, 0));
  for (const std::size_t bins : table_sizes()) {
    for (const std::size_t count : some_sizes()) ASSERT_TRUE(is_counted(q, random_indices(count, bins), bins));
  }
}

DEVICE_TEST(Histograms, CountMoreThan2To16InOneBin) {
  for (const std::size_t bins : table_sizes()) {
    std::vector<U32> indices(1'200'001, 3);
    ASSERT_TRUE(is_counted(q, indices, bins));
    indices[600'000] = 2;
    ASSERT_TRUE(is_counted(q, indices, bins));
  }
}

// Too few are in them for a sample to notice. The first lie together, and so are too many for one block's packed count.
DEVICE_TEST(Histograms, CountAFewFullBinsAmongEvenOnes) {
  for (const std::size_t bins : Sizes{65'536, 1'000'003}) {
    auto indices = random_items<U32>(1'200'001);
    for (U32& index : indices) index %= static_cast<U32>(bins);
    for (std::size_t i = 0; i < indices.size(); i += i < 2000 ? 1 : 401)
      indices[i] = static_cast<U32>(bins - 1 - i % 4);
    ASSERT_TRUE(is_counted(q, indices, bins));
  }
}

// They would share a place in a cache that goes by the low bits.
DEVICE_TEST(Histograms, CountBinsThatAreAPowerOfTwoApart) {
  auto indices = random_indices(kManyTiles, 16);
  for (U32& index : indices) index <<= 16;
  EXPECT_TRUE(is_counted(q, indices, 1 << 20));
}

DEVICE_TEST(Histograms, TakeAnyIntegerInput) {
  const auto counts = [&](const auto& in, const auto& indices, std::size_t bins) {
    const Guarded<U64> y(q, bins);
    up::histogram(q, in, y.buffer());
    return y.holds(reference::histogram(indices, bins));
  };
  const auto bytes = random_items<U8>(20'001);
  const auto x = Guarded<U8>::copy_of(q, bytes, 1).buffer();
  EXPECT_TRUE(counts(x, bytes, 256));
  EXPECT_TRUE(counts(up::reverse(x), bytes, 300));
  EXPECT_TRUE(counts(x > 9, tabulate(bytes.size(), [&](std::size_t i) { return bytes[i] > 9; }), 2));
  EXPECT_TRUE(counts(up::iota<I64>(5000) / 7, tabulate(5000, [](std::size_t i) { return i / 7; }), 715));
}

DEVICE_TEST(Histograms, ConvertTheirCounts) {
  const auto indices = q.upload(scattered({255, 0, 127, 1}));
  const Guarded<U8> bytes(q, 4, 1);
  up::histogram(q, indices, up::reverse(bytes.buffer()));
  EXPECT_TRUE(bytes.holds({1, 127, 0, 255}));
  const Guarded<float> floats(q, 4);
  up::histogram(q, indices, floats.buffer());
  EXPECT_TRUE(floats.holds({255, 0, 127, 1}));
}

}  // namespace
}  // namespace conformance
