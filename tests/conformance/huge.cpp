// Counts, indices and byte offsets past 2^32. Only a few items of each result come back to the host.

#include <cmath>
#include <optional>
#include <ranges>
#include <vector>

#include "support/folds.hpp"
#include "support/true_sum.hpp"

namespace conformance {
namespace {

constexpr std::size_t kPower = std::size_t{1} << 32;
constexpr const char* kNoRoom = "the device cannot allocate 4 GiB in one piece";
constexpr const char* kNoRoomToSort = "the device cannot allocate 4 GiB twice";

template <class T>
std::optional<up::Buffer<T>> try_allocate(const up::Queue& q, std::size_t count) {
  try {
    return q.allocate<T>(count);
  } catch (const up::Error& error) {
    if (error.code() != up::Errc::out_of_memory) throw;
    return std::nullopt;
  }
}

DEVICE_TEST(Huge, ScanOfBytes) {
  NEEDS_FULL();
  const auto room = try_allocate<U8>(q, kPower + 1);
  if (!room) GTEST_SKIP() << kNoRoom;
  const up::Buffer<U8>& x = *room;
  up::map(q, up::iota(x.size()), x, [](auto i) { return i == 5 || i == kPower; });
  EXPECT_EQ(up::reduce(q, x).get(), 2U);
  up::inclusive_scan(q, x, x);
  EXPECT_TRUE(same(q.download(x.slice(4, 2)), {0, 1}));
  EXPECT_TRUE(same(q.download(x.slice(kPower - 1, 2)), {1, 2}));
  EXPECT_EQ(up::reduce(q, x).get(), kPower - 5 + 2);
}

DEVICE_TEST(Huge, ReverseGatherAndStore) {
  NEEDS_FULL();
  constexpr std::size_t kCount = kPower + 70'001;
  const auto room = try_allocate<U8>(q, kCount);
  if (!room) GTEST_SKIP() << kNoRoom;
  const up::Buffer<U8>& x = *room;
  const auto pattern = [](auto i) { return (i ^ (i >> 13) ^ (i >> 29)) & 255; };
  up::for_each(q, kCount, [&](auto i) { up::store(x, i, pattern(i)); });
  const auto differs = up::transform(up::zip(up::reverse(x), up::iota(kCount)),
                                     [&](auto v, auto i) { return v != pattern(kCount - 1 - i); });
  EXPECT_EQ(up::reduce(q, differs).get(), 0U);

  const Sizes places = {0, kPower / 2, kPower - 1, kPower, kCount - 1};
  const Guarded<U64> y(q, places.size());
  up::map(q, q.upload(places), y.buffer(), [&](auto i) { return x[i]; });
  EXPECT_TRUE(y.holds(tabulate(places.size(), [&](std::size_t i) { return U64{pattern(places[i])}; })));
}

DEVICE_TEST(Huge, ByteOffsetsOfWideItems) {
  NEEDS_FULL();
  constexpr std::size_t kCount = kPower / sizeof(U64) + 70'001;
  const auto room = try_allocate<U64>(q, kCount);
  if (!room) GTEST_SKIP() << kNoRoom;
  const up::Buffer<U64>& x = *room;
  const auto index = up::iota(kCount);
  up::map(q, index, x);
  up::inclusive_scan(q, x, x);
  EXPECT_EQ(up::reduce(q, x * 2 != index * (index + 1)).get(), 0U);
  EXPECT_TRUE(same(q.download(x.slice(kCount - 1, 1)), {kCount * (kCount - 1) / 2}));
}

DEVICE_TEST(Huge, OrderOfEvaluation) {
  NEEDS_FULL();
  constexpr std::size_t kTail = 70'001;
  constexpr std::size_t kCount = kPower + kTail;
  const auto item = [](auto i) { return i ^ (i >> 29); };
  const auto in = up::cast<U32>(up::transform(up::iota(kCount), item));
  const Guarded<U32> y(q, kTail);
  up::inclusive_scan(q, in, up::sink([&](auto i, auto v) { up::store(y.buffer(), i - kPower, v, i >= kPower); }), kMix);
  const auto total = up::reduce(q, in, kMix);

  // The first 2^32 items are one block, so its total starts every later prefix.
  const U32 head = reference::reduce<U32>(std::views::iota(std::size_t{0}, kPower) | std::views::transform(item), kMix);
  const auto want =
      reference::inclusive_scan<U32>(tabulate(kTail, [&](std::size_t i) { return item(kPower + i); }), kMix, head);
  EXPECT_TRUE(y.holds(want));
  EXPECT_EQ(total.get(), want.back());
}

DEVICE_TEST(Huge, ProductOfExtents) {
  NEEDS_FULL();
  const Sizes extents = {1031, 2053, 2039};
  const std::size_t count = extents[0] * extents[1] * extents[2];
  ASSERT_GT(count, kPower);
  const auto item = [](auto i) { return i ^ (i >> 29); };
  const auto in = up::cast<U32>(up::transform(up::iota(count), item));
  std::size_t stride = count;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::size_t length = extents[axis];
    stride /= length;
    // The last line ends at the last item, and is the last to be reduced.
    const std::size_t first = count - 1 - (length - 1) * stride;
    const auto want =
        reference::inclusive_scan<U32>(tabulate(length, [&](std::size_t i) { return item(first + i * stride); }), kMix);
    const Guarded<U32> line(q, length);
    const auto keep_line = [&](auto i, auto v) {
      up::store(line.buffer(), (i - first) / stride, v, i >= first && (i - first) % stride == 0);
    };
    up::inclusive_scan(q, up::along(in, extents, axis), up::sink(keep_line), kMix);
    EXPECT_TRUE(line.holds(want)) << ", along axis " << axis;

    const auto totals = q.allocate<U32>(count / length);
    up::reduce(q, up::along(in, extents, axis), totals, kMix);
    EXPECT_TRUE(same(q.download(totals.slice(totals.size() - 1, 1)), {want.back()})) << ", along axis " << axis;
  }
}

DEVICE_TEST(Huge, RaggedSegmentsAndRowIndices) {
  NEEDS_FULL();
  constexpr std::size_t kLength = 1'000'003;
  constexpr std::size_t kHeight = kPower / kLength + 2;
  constexpr std::size_t kCount = kHeight * kLength;
  const Guarded<U64> sums(q, kHeight);
  const auto runs =
      up::reduce(q, up::by_key(up::column_index(kHeight, kLength), up::row_index(kHeight, kLength)), sums.buffer());
  EXPECT_EQ(runs.get(), kHeight);
  EXPECT_TRUE(sums.holds(std::vector<U64>(kHeight, kLength * (kLength - 1) / 2)));

  const Guarded<U64> last(q, 3);
  up::reduce(q, up::by_offsets(up::iota(kCount), q.upload(Sizes{0, 5, kPower + 7, kCount})), last.buffer(), up::max);
  EXPECT_TRUE(last.holds({4, kPower + 6, kCount - 1}));
}

DEVICE_TEST(Huge, OneSegmentAtAnOddStart) {
  NEEDS_FULL();
  constexpr std::size_t kLength = kPower + 70'001;
  const auto item = [](auto i) { return i ^ (i >> 29); };
  const auto in = up::cast<U32>(up::transform(up::iota(kLength + 5) - 3U, item));
  const U32 alone = up::reduce(q, up::cast<U32>(up::transform(up::iota(kLength), item)), kMix, 7U).get();
  const auto offsets = q.upload(Sizes{0, 3, kLength + 3, kLength + 5});

  const auto totals = q.allocate<U32>(3);
  up::reduce(q, up::by_offsets(in, offsets), totals, kMix, 7U);
  EXPECT_EQ(q.download(totals)[1], alone);
  const Guarded<U32> last(q, 1);
  up::reduce(q, up::by_ranges(in, offsets.slice(1, 1), offsets.slice(2, 1)), last.buffer(), kMix, 7U);
  EXPECT_TRUE(last.holds({alone}));
  up::fill(q, last.buffer(), 0);
  const auto keep_last = up::sink([&](auto i, auto v) { up::store(last.buffer(), 0, v, i == kLength + 2); });
  up::inclusive_scan(q, up::by_offsets(in, offsets), keep_last, kMix, 7U);
  EXPECT_TRUE(last.holds({alone}));

  const Guarded<U64> places(q, 3);
  up::argmax(q, up::by_offsets(up::iota(kLength + 5), offsets), up::zip(up::discard, places.buffer()));
  EXPECT_TRUE(places.holds({2, kLength - 1, 1}));
}

DEVICE_TEST(Huge, MoreThan2To32InOneBin) {
  NEEDS_FULL();
  constexpr std::size_t kCount = kPower + 70'001;
  const auto indices = up::cast<U8>(up::iota(kCount) != kPower + 5);
  for (const std::size_t bins : Sizes{2, 5000, 1 << 20}) {
    const auto counts = q.allocate<U64>(bins);
    up::histogram(q, indices, counts);
    EXPECT_TRUE(same(q.download(counts.slice(0, 2)), {1, kCount - 1})) << ", of " << bins << " bins";
  }
  up::histogram(q, indices, q.allocate<U32>(2));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"histogram"}, [&] { q.finish(); }));

  const Guarded<I64> sums(q, 2);
  up::reduce(q, up::by_index(up::cast<I32>(indices) * 2 - 5, indices), sums.buffer());
  EXPECT_TRUE(sums.holds({-5, -3 * static_cast<I64>(kCount - 1)}));
}

DEVICE_TEST(Huge, ExactSumOfMoreThan2To32) {
  NEEDS_FULL();
  NEEDS_EXACT(q);
  constexpr std::size_t kRepeats = kPower / 32 + 3;
  const auto items = tabulate(32, [](std::size_t i) { return std::ldexp(-0x1.FFFFFEp0F, static_cast<int>(i)); });
  const auto in = up::per_column(q.upload(items), kRepeats);
  const float want = true_sum(items, kRepeats);
  EXPECT_TRUE(same_value(up::reduce(q, in, up::exact_sum).get(), want));
  const Guarded<float> y(q, 2);
  up::reduce(q, up::by_index(in, in < 0), y.buffer(), up::exact_sum);
  EXPECT_TRUE(y.holds({0, want}));
  up::reduce(q, up::by_offsets(in, q.upload(Sizes{0, in.size(), in.size()})), y.buffer(), up::exact_sum);
  EXPECT_TRUE(y.holds({want, 0}));
}

/// Room for the items, if there is also room for a sort's copy of them.
template <class T>
std::optional<up::Buffer<T>> try_allocate_to_sort(const up::Queue& q, std::size_t count) {
  const auto room = try_allocate<T>(q, count);
  return try_allocate<T>(q, count + count / 20) ? room : std::nullopt;
}

DEVICE_TEST(Huge, SortWithMoreThan2To32InOneDigit) {
  NEEDS_FULL();
  constexpr std::size_t kCount = kPower + 70'001;
  constexpr std::size_t kRare = (kPower >> 20) + 1;
  const auto room = try_allocate_to_sort<U8>(q, kCount);
  if (!room) GTEST_SKIP() << kNoRoomToSort;
  const up::Buffer<U8>& x = *room;
  up::map(q, up::iota(kCount), x, [](auto i) {
    const auto step = i % (1U << 20);
    return up::select(step == 5U, 200, up::select(step == 9U, 3, up::select(i < kPower, 7, 6)));
  });
  up::sort(q, x, x, [](auto v) { return v >> 1; });  // the sevens tie with the sixes, and so stay before them
  const auto want = up::transform(up::iota(kCount), [&](auto i) {
    return up::select(i < kRare, 3, up::select(i < kPower - kRare + 2, 7, up::select(i < kCount - kRare, 6, 200)));
  });
  EXPECT_EQ(up::reduce(q, x != want).get(), 0U);
}

DEVICE_TEST(Huge, SortWithMoreThan2To30InOneDigit) {
  NEEDS_FULL();
  constexpr std::size_t kCount = (std::size_t{1} << 30) + 70'001;
  const auto room = try_allocate_to_sort<U32>(q, kCount);
  if (!room) GTEST_SKIP() << kNoRoomToSort;
  const auto want = up::transform(up::iota<U32>(kCount), [](auto i) { return i >> 7 << 8 | (i == U32{kCount - 1}); });
  up::sort(q, up::reverse(want), *room);
  EXPECT_EQ(up::reduce(q, *room != want).get(), 0U);
}

DEVICE_TEST(Huge, TopKAndNthElement) {
  NEEDS_FULL();
  const auto in = up::iota(kPower + 70'001);
  const auto is_late = [](auto i) { return i >= kPower + 20 || i == 3U; };
  for (const std::size_t k : Sizes{50, 2000}) {
    const Guarded<U64> y(q, k);
    up::top_k(q, in, y.buffer(), is_late);
    EXPECT_TRUE(y.holds(tabulate(k, [](std::size_t i) { return i == 0 ? 3 : kPower + 19 + i; })));
  }
  EXPECT_EQ(up::nth_element(q, in, kPower + 5, is_late).get(), kPower + 6);
}

DEVICE_TEST(Huge, MergeAndPartition) {
  NEEDS_FULL();
  constexpr std::size_t kCount = kPower + 70'002;
  // It counts the items that are wrong, and those near 2^32 that arrive.
  const auto counts = Guarded<U32>::copy_of(q, {0, 0});
  const auto checking = [&](auto want) {
    return up::sink([&, want](auto i, auto v) {
      up::cond(v != want(i), [&] { up::atomic_add(counts.buffer(), 0, 1); });
      up::cond(i >= kPower - 8, [&] { up::atomic_add(counts.buffer(), 1, 1); });
    });
  };
  const auto evens = up::iota(kCount / 2) * 2U;
  up::merge(q, evens, evens + 1U, checking(up::identity));
  EXPECT_TRUE(counts.holds({0, 70'010}));

  const auto without_five = [](auto i) { return up::select(i == kCount - 1, 5U, i + (i >= 5U)); };
  EXPECT_EQ(up::partition(q, up::iota(kCount), checking(without_five), [](auto i) { return i != 5U; }).get(),
            kCount - 1);
  EXPECT_TRUE(counts.holds({0, 2 * 70'010}));
}

}  // namespace
}  // namespace conformance
