// Segments that run from one offset to the next, as in CSR.

#include <cmath>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

/// `count` empty segments before, between and after the others.
Segments with_gaps(const Sizes& lengths, std::size_t count) {
  Sizes all(count, 0);
  for (const std::size_t length : lengths) {
    all.push_back(length);
    all.insert(all.end(), count, 0);
  }
  return Segments::by_offsets(all);
}

DEVICE_TEST(ByOffsets, FollowsTheTree) {
  std::vector<Segments> shapes = {Segments::by_offsets(skewed_lengths(20'000)),
                                  Segments::by_offsets(boundary_sizes(40'000)),
                                  Segments::by_offsets(lengths_at_odd_starts())};
  for (const std::size_t length : Sizes{1, 3, 32, 1024, 8192, 70'001}) {
    shapes.push_back(Segments::by_offsets(Sizes(kManyTiles / length, length)));
  }
  EXPECT_TRUE(all_follow_the_tree(q, shapes));
}

// A GPU keeps the gathered items that one batch of segments leaves for the next.
DEVICE_TEST(ByOffsets, OfGatheredItems) {
  const auto table = random_items<U32>(1001);
  const auto on_device = q.upload(table);
  for (const Sizes& lengths : {skewed_lengths(20'000), Sizes(20'001, 10), Sizes(701, 300), boundary_sizes(40'000)}) {
    const Segments segments = Segments::by_offsets(lengths);
    const auto bits = random_items<U32>(segments.size());
    const auto items = tabulate(bits.size(), [&](std::size_t i) { return table[bits[i] % 1001]; });
    const auto gathered = up::transform(q.upload(bits), [&](auto word) { return on_device[word % 1001U]; });
    const auto in = up::by_offsets(gathered, q.upload(segments.offsets()));
    const Guarded<U32> totals(q, segments.count());
    const Guarded<U32> prefixes(q, segments.size());
    up::reduce(q, in, totals.buffer(), kMix, 7U);
    up::exclusive_scan(q, in, prefixes.buffer(), kMix, 7U);
    ASSERT_TRUE(totals.holds(segments.expected(Form::reduce, items, kMix, 7U)));
    ASSERT_TRUE(prefixes.holds(segments.expected(Form::exclusive, items, kMix, 7U)));
  }
}

DEVICE_TEST(ByOffsets, OneSegment) {
  std::vector<Segments> shapes;
  for (const std::size_t length : some_sizes()) shapes.push_back(Segments::by_offsets({length}));
  EXPECT_TRUE(all_follow_the_tree(q, shapes));
}

DEVICE_TEST(ByOffsets, AGiantAmongShortOnes) {
  Sizes lengths(2001, 1);
  lengths[1001] = (std::size_t{1} << 20) + 70'001;
  EXPECT_TRUE(all_follow_the_tree(q, {Segments::by_offsets(lengths)}));
}

DEVICE_TEST(ByOffsets, EmptySegments) {
  EXPECT_TRUE(all_follow_the_tree(
      q, {Segments::by_offsets({}), Segments::by_offsets({0, 5}), Segments::by_offsets({5, 0}), with_gaps({}, 70'000),
          with_gaps(skewed_lengths(3000), 1), with_gaps({1, 8191, 8192, 33, 20'000}, 20'001)}));
}

DEVICE_TEST(ByOffsets, EmptySegmentsGiveTheIdentity) {
  const auto x = q.upload<float>({3, 1, 2});
  const Guarded<float> y(q, 4);
  up::reduce(q, up::by_offsets(x, q.upload<U32>({0, 0, 2, 3, 3})), y.buffer(), up::min);
  EXPECT_TRUE(y.holds({INFINITY, 1, 2, INFINITY}));

  const Guarded<float> one(q, 1);
  up::reduce(q, up::by_offsets(x.slice(0, 0), q.upload<U32>({0, 0})), one.buffer(), up::min);
  EXPECT_TRUE(one.holds({INFINITY}));
}

DEVICE_TEST(ByOffsets, TakesAnyIntegerInput) {
  const auto items = random_items<U32>(120);
  const auto want = reference::inclusive_scan_by_offsets(items, {0, 40, 80, 120}, kMix);
  const auto scans_by = [&](const auto& offsets) {
    const Guarded<U32> y(q, items.size());
    up::inclusive_scan(q, up::by_offsets(q.upload(items), offsets), y.buffer(), kMix);
    return y.holds(want);
  };
  EXPECT_TRUE(scans_by(up::reverse(Guarded<I8>::copy_of(q, {120, 80, 40, 0}, 1).buffer())));
  EXPECT_TRUE(scans_by(up::iota<I64>(4) * 40));
}

DEVICE_TEST(ByOffsets, MayComeFromTheQueuesEarlierWork) {
  const Sizes lengths = skewed_lengths(5000);
  const Segments segments = Segments::by_offsets(lengths);
  const auto items = random_items<U32>(segments.size());
  const auto x = q.upload(items);
  const auto counts = q.upload(converted<U32>(lengths));
  const auto offsets = q.allocate<U32>(lengths.size() + 1);
  const Guarded<U32> y(q, lengths.size());
  up::exclusive_scan(q, counts, offsets);
  up::reduce(q, up::by_offsets(x, offsets), y.buffer(), kMix, 7U);
  EXPECT_TRUE(y.holds(segments.expected(Form::reduce, items, kMix, 7U)));
}

}  // namespace
}  // namespace conformance
