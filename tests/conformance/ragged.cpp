// What goes with ragged segments: each item's segment, a value spread over each, and their argmin and argmax.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

std::vector<Segments> shapes() {
  Sizes gaps(20'001, 0);
  gaps[7000] = 2;
  gaps[7001] = 40'001;
  Sizes skewed = skewed_lengths(3000);
  std::ranges::replace(skewed, 2, 0);
  return {Segments::by_offsets({}),
          Segments::by_offsets({0, 0}),
          Segments::by_offsets({1}),
          Segments::by_offsets(gaps),
          Segments::by_offsets(Sizes(5000, 1)),
          Segments::by_offsets(skewed),
          Segments::by_offsets(boundary_sizes(5000))};
}

DEVICE_TEST(Ragged, SegmentIndexPassesOverEmptySegments) {
  for (const Segments& segments : shapes()) {
    const Guarded<U64> y(q, segments.size());
    up::map(q, up::segment_index(q.upload(segments.offsets()), segments.size()), y.buffer());
    ASSERT_TRUE(y.holds(reference::segment_index(segments.bounds(), segments.size()))) << segments.describe();
  }
}

DEVICE_TEST(Ragged, PerSegmentFusesAndRunsBackwards) {
  for (const Segments& segments : shapes()) {
    const auto items = random_items<U32>(segments.size());
    const auto x = q.upload(items);
    const auto offsets = q.upload(segments.offsets());
    const auto maxima = q.allocate<U32>(segments.count());
    up::reduce(q, up::by_offsets(x, offsets), maxima, up::max);
    const Guarded<U32> y(q, x.size());
    up::inclusive_scan(q, up::reverse(up::per_segment(maxima + 1U, offsets, x.size()) - x), y.buffer(), kMix);

    const auto greatest = segments.expected(Form::reduce, items, reference::max);
    const auto owners = segments.owners();
    const auto gaps = tabulate(items.size(), [&](std::size_t i) { return greatest[owners[i]] + 1 - items[i]; });
    ASSERT_TRUE(y.holds(reference::inclusive_scan(reversed(gaps), kMix))) << segments.describe();
  }
}

DEVICE_TEST(Ragged, SpreadingTakesLazyOffsetsAndTuples) {
  const auto offsets = up::iota<I8>(4) * up::iota<I8>(4);
  const Guarded<I16> first(q, 9);
  const Guarded<float> second(q, 9);
  up::map(q, up::per_segment(up::zip(up::iota(3), up::reverse(q.upload<float>({5, 6, 7}))), offsets, 9),
          up::zip(first.buffer(), second.buffer()));
  EXPECT_TRUE(first.holds({0, 1, 1, 1, 2, 2, 2, 2, 2}));
  EXPECT_TRUE(second.holds({7, 6, 6, 6, 5, 5, 5, 5, 5}));

  const Guarded<U32> lengths(q, 3);
  up::histogram(q, up::segment_index<I32>(offsets, 9), lengths.buffer());
  EXPECT_TRUE(lengths.holds({1, 3, 5}));
}

/// Outputs for the values and positions that are found.
template <class T>
struct Found {
  Found(const up::Queue& q, std::size_t count) : values(q, count), places(q, count) {}

  [[nodiscard]] auto out() const { return up::zip(values.buffer(), places.buffer()); }

  [[nodiscard]] testing::AssertionResult is(const std::vector<std::pair<T, std::size_t>>& want) const {
    const std::size_t room = values.buffer().size();
    if (auto result = places.holds(with_room(column<1>(want), room)); !result) return result;
    return values.holds(with_room(column<0>(want), room));
  }

  Guarded<T> values;
  Guarded<U64> places;
};

DEVICE_TEST(Ragged, ExtremesAreTheFirstOfEqualsAndCountWithinTheSegment) {
  for (const Segments& segments : shapes()) {
    const auto items = random_items<I8>(segments.size());
    const auto in = up::by_offsets(q.upload(items), q.upload(segments.offsets()));
    const Found<I8> found(q, segments.count());
    up::argmin(q, in, found.out());
    ASSERT_TRUE(found.is(reference::argmin_by_offsets(items, segments.bounds()))) << segments.describe();
    up::argmax(q, in, found.out());
    ASSERT_TRUE(found.is(reference::argmax_by_offsets(items, segments.bounds()))) << segments.describe();
  }
}

// A segment that holds only the identity has a position, unlike an empty one.
DEVICE_TEST(Ragged, ExtremesOfInfinitiesZerosNaNAndNothing) {
  const auto x = q.upload<float>({INFINITY, INFINITY, -INFINITY, 1, NAN, 5, NAN, -0.0F, 0.0F});
  const auto in = up::by_offsets(x, q.upload<U32>({0, 2, 2, 3, 7, 9}));
  const Found<float> found(q, 5);
  up::argmin(q, in, found.out());
  EXPECT_TRUE(found.is({{INFINITY, 0}, {INFINITY, SIZE_MAX}, {-INFINITY, 0}, {NAN, 1}, {-0.0F, 0}}));
  const auto greatest = q.allocate<up::Indexed<float>>(2);
  up::argmax(q, up::by_offsets(x.slice(2, 1), q.upload<U32>({0, 0, 1})), greatest);
  EXPECT_EQ(q.download(greatest), (std::vector<up::Indexed<float>>{{-INFINITY, SIZE_MAX}, {-INFINITY, 0}}));
}

DEVICE_TEST(Ragged, ExtremesOfRanges) {
  const auto items = random_items<I16>(70'001);
  const Sizes starts = {69'000, 3, 500, 0, 70'001, 4};
  const Sizes stops = {70'001, 70'000, 500, 1, 70'001, 1029};
  const Found<I16> found(q, starts.size());
  up::argmax(q, up::by_ranges(q.upload(items), q.upload(starts), q.upload(stops)), found.out());
  EXPECT_TRUE(found.is(reference::argmax_by_ranges(items, starts, stops)));
}

DEVICE_TEST(Ragged, ExtremesOfRunsCountThem) {
  for (const Sizes& lengths : {Sizes{}, skewed_lengths(3000)}) {
    const Segments runs = Segments::by_key(lengths);
    const auto items = random_items<U8>(runs.size());
    const Found<U8> found(q, runs.count() + 2);
    const Guarded<U32> run_keys(q, runs.count());
    EXPECT_EQ(up::argmin(q, up::by_key(q.upload(items), q.upload(runs.keys()), run_keys.buffer()), found.out()).get(),
              runs.count());
    EXPECT_TRUE(found.is(reference::argmin_by_offsets(items, runs.bounds())));
    EXPECT_TRUE(run_keys.holds(tabulate(runs.count(), [](std::size_t s) { return static_cast<U32>(s % 3); })));
  }
}

}  // namespace
}  // namespace conformance
