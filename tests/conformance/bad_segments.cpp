// What the host can see to be wrong with segments is refused at the call. The rest is reported at the next wait.

#include <array>
#include <cstdint>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "support/refusals.hpp"
#include "support/segments.hpp"

namespace conformance {
namespace {

DEVICE_TEST(BadSegments, ALengthThatDoesNotDivideTheSize) {
  const Refusals t{q};
  for (const std::size_t length : Sizes{0, 7, 200, SIZE_MAX}) {
    EXPECT_TRUE(t.refuses({"inclusive_scan"}, [&] { up::inclusive_scan(q, up::rows(t.x, length), t.y); })) << length;
    EXPECT_TRUE(t.refuses({"reduce"}, [&] { up::reduce(q, up::columns(t.x, length), up::discard); })) << length;
  }
  EXPECT_TRUE(t.refuses({"exclusive_scan", "7", "100"}, [&] { up::exclusive_scan(q, up::columns(t.x, 7), t.y); }));
  EXPECT_TRUE(t.refuses({"reduce"}, [&] { up::reduce(q, up::rows(t.x.slice(0, 0), 0), up::discard); }));
}

DEVICE_TEST(BadSegments, ExtentsThatAreNotTheSize) {
  const Refusals t{q};
  const auto refuses = [&](const Sizes& extents, std::size_t axis) {
    return t.refuses({"inclusive_scan"}, [&] { up::inclusive_scan(q, up::along(t.x, extents, axis), t.y); });
  };
  EXPECT_TRUE(refuses({10, 9}, 0));
  EXPECT_TRUE(refuses({10, 10, 0}, 1));
  EXPECT_TRUE(refuses({(std::size_t{1} << 62) + 25, 4}, 1));  // wraps to 100
  EXPECT_TRUE(refuses({10, 10}, 2));
  EXPECT_TRUE(refuses({10, 10}, SIZE_MAX));
  EXPECT_TRUE(refuses({}, 0));

  // There are no items, but 2^64 lines.
  constexpr std::size_t kHalf = std::size_t{1} << 32;
  EXPECT_TRUE(
      t.refuses({"reduce"}, [&] { up::reduce(q, up::along(t.x.slice(0, 0), {kHalf, 0, kHalf}, 1), up::discard); }));
}

DEVICE_TEST(BadSegments, SizesThatDiffer) {
  const Refusals t{q};
  const auto x = t.x.slice(0, 99);
  const auto offsets = q.upload<I32>({0, 50, 99});
  EXPECT_TRUE(t.refuses({"reduce", "11", "9"}, [&] { up::reduce(q, up::rows(x, 9), t.y.slice(0, 9)); }));
  EXPECT_TRUE(t.refuses({"reduce", "11", "9"}, [&] { up::reduce(q, up::columns(x, 9), t.y.slice(0, 11)); }));
  EXPECT_TRUE(t.refuses({"reduce"}, [&] { up::reduce(q, up::by_offsets(x, offsets), t.y.slice(0, 3)); }));
  EXPECT_TRUE(
      t.refuses({"reduce", "offsets"}, [&] { up::reduce(q, up::by_offsets(x, offsets.slice(0, 0)), up::discard); }));
  EXPECT_TRUE(t.refuses({"reduce", "99", "100"}, [&] { up::reduce(q, up::by_key(x, t.x), t.y); }));
  EXPECT_TRUE(t.refuses({"inclusive_scan", "99", "100"}, [&] { up::inclusive_scan(q, up::by_key(t.x, x), t.y); }));
  EXPECT_TRUE(t.refuses({"map", "99", "100"}, [&] { up::map(q, t.x - up::per_row(x.slice(0, 11), 9), t.y); }));
  EXPECT_TRUE(t.refuses({"reduce", "99", "100"}, [&] { up::reduce(q, up::by_ranges(x, x, t.x), up::discard); }));
  EXPECT_TRUE(t.refuses({"reduce", "99", "100"}, [&] { up::reduce(q, up::by_ranges(x, x, x), t.y); }));
  EXPECT_TRUE(t.refuses({"map", "offsets"}, [&] { up::map(q, up::per_segment(offsets, offsets, 100), t.y); }));
  EXPECT_TRUE(t.refuses({"map", "offsets"}, [&] { up::map(q, up::segment_index(offsets.slice(0, 0), 100), t.y); }));
  EXPECT_TRUE(t.refuses({"map", "99", "100"}, [&] { up::map(q, up::segment_index(offsets, 99), t.y); }));
  EXPECT_TRUE(t.refuses({"map"}, [&] { up::map(q, up::row_index((std::size_t{1} << 62) + 25, 4), t.y); }));
}

DEVICE_TEST(BadSegments, AnOutputWithRoomForATotal) {
  const Refusals t{q};
  const auto x = t.x.slice(0, 99);
  const auto refuses = [&](const auto& segments) {
    return t.refuses({"exclusive_scan", "99", "100"}, [&] { up::exclusive_scan(q, segments, t.y); });
  };
  EXPECT_TRUE(refuses(up::rows(x, 9)));
  EXPECT_TRUE(refuses(up::rows(x, 99)));
  EXPECT_TRUE(refuses(up::by_offsets(x, q.upload<I32>({0, 50, 99}))));
  EXPECT_TRUE(refuses(up::by_key(x, x)));
}

DEVICE_TEST(BadSegments, Overlap) {
  const Refusals t{q};
  const auto refuses_scan = [&](const auto& segments, const up::Buffer<I32>& out) {
    return t.refuses({"inclusive_scan", "overlap"}, [&] { up::inclusive_scan(q, segments, out); });
  };
  const auto refuses_reduce = [&](const auto& segments, const up::Buffer<I32>& out) {
    return t.refuses({"reduce", "overlap"}, [&] { up::reduce(q, segments, out); });
  };
  EXPECT_TRUE(refuses_scan(up::rows(t.x.slice(0, 90), 10), t.x.slice(10, 90)));
  EXPECT_TRUE(refuses_scan(up::columns(up::reverse(t.x), 10), t.x));
  EXPECT_TRUE(refuses_scan(up::by_key(t.x.slice(0, 99), t.y.slice(1, 99)), t.y.slice(0, 99)));
  EXPECT_TRUE(refuses_scan(up::by_key(t.x, up::reverse(t.y)), t.y));
  EXPECT_TRUE(refuses_scan(up::by_offsets(t.x, t.y), t.y));
  EXPECT_TRUE(refuses_scan(up::by_offsets(t.x, t.y.slice(97, 3)), t.y));
  EXPECT_TRUE(refuses_reduce(up::rows(t.x, 10), t.x.slice(0, 10)));
  EXPECT_TRUE(refuses_reduce(up::by_offsets(t.x, t.y), t.y.slice(0, 99)));
  EXPECT_TRUE(refuses_reduce(up::by_ranges(t.x, t.y, t.y), t.x));
  EXPECT_TRUE(refuses_reduce(up::by_ranges(t.x, t.y, t.x), t.y));
  EXPECT_TRUE(refuses_reduce(up::by_ranges(t.x, t.x, t.y), t.y));
  EXPECT_TRUE(refuses_reduce(up::by_key(t.x, t.y), t.x));
  EXPECT_TRUE(refuses_reduce(up::by_key(t.x, t.y), t.y));
  EXPECT_TRUE(refuses_reduce(up::by_key(t.x, t.x, t.y), t.y));
  EXPECT_TRUE(refuses_reduce(up::by_key(t.x, t.y, t.y), q.allocate<I32>(100)));
  EXPECT_TRUE(t.refuses({"map", "overlap"}, [&] { up::map(q, up::per_row(t.x.slice(0, 10), 10), t.x); }));
}

DEVICE_TEST(BadSegments, NoInitAndNoIdentity) {
  const Refusals t{q};
  const auto op = [](auto a, auto b) { return a - b; };
  const auto refuses_scan = [&](const auto& segments) {
    return t.refuses({"exclusive_scan", "init"}, [&] { up::exclusive_scan(q, segments, t.y, op); });
  };
  const auto refuses_reduce = [&](const auto& segments) {
    return t.refuses({"reduce", "init"}, [&] { up::reduce(q, segments, t.y.slice(0, 2), op); });
  };
  const auto halves = up::by_offsets(t.x, q.upload<I32>({0, 50, 100}));
  EXPECT_TRUE(refuses_scan(up::rows(t.x, 10)));
  EXPECT_TRUE(refuses_scan(up::by_key(t.x, t.x)));
  EXPECT_TRUE(refuses_scan(halves));
  EXPECT_TRUE(refuses_reduce(halves));
  EXPECT_TRUE(refuses_reduce(up::by_ranges(t.x, q.upload<I32>({0, 50}), q.upload<I32>({50, 100}))));
  EXPECT_TRUE(refuses_reduce(up::along(t.x.slice(0, 0), {2, 0}, 1)));
}

DEVICE_TEST(BadSegments, KeysOutInAScan) {
  const Refusals t{q};
  EXPECT_TRUE(
      t.refuses({"inclusive_scan", "key"}, [&] { up::inclusive_scan(q, up::by_key(t.x, t.x, t.y), up::discard); }));
}

template <class T>
void expect_bad_offsets(const up::Queue& q, std::size_t count, const std::vector<T>& offsets, const Forms& forms) {
  const auto in = up::by_offsets(q.upload(random_items<U32>(count)), q.upload(offsets));
  for (const Form form : forms) {
    const Guarded<U32> y(q, form == Form::reduce ? offsets.size() - 1 : count);
    EXPECT_TRUE(fails_at_the_wait(q, up::Errc::invalid_argument, y, [&] { fold(q, form, in, y.buffer(), kMix, 7U); }))
        << Case{form, count}.describe() << ", by " << testing::PrintToString(offsets);
  }
}

constexpr U32 kCount = 20'000;
constexpr std::array kWild = {I64{-1}, std::numeric_limits<I64>::lowest(), (I64{1} << 32) + 5};

/// For kCount items.
std::vector<std::vector<U32>> bad_offsets() {
  constexpr U32 kMost = std::numeric_limits<U32>::max();
  std::vector<U32> one_dip = Segments::by_offsets(Sizes(kCount / 2, 2)).offsets();
  one_dip[8192] -= 3;
  // No item lies between the two that fall.
  std::vector<U32> dip_among_empty_ones(3001, 7);
  dip_among_empty_ones.front() = 0;
  dip_among_empty_ones[1234] = 6;
  dip_among_empty_ones.back() = kCount;
  // Taken at their word, these have 2 billion items.
  const auto alternating = tabulate(200'000, [](std::size_t s) { return s % 2 == 0 ? 0 : kCount; });
  const auto falling = tabulate(kCount + 1, [](std::size_t s) { return static_cast<U32>(kCount - s); });
  const auto noise = random_items<U32>(5000);
  auto within = tabulate(noise.size(), [&](std::size_t s) { return noise[s] % kCount; });
  within.front() = 0;
  within.back() = kCount;
  return {{0},
          {kCount},
          {1, kCount},
          {0, kCount - 1},
          {0, kCount + 1},
          {kCount, 0},
          {0, 9, 8, kCount},
          {0, kMost, kCount},
          {0, kMost},
          {0, kCount, kCount + 1, kCount},
          one_dip,
          dip_among_empty_ones,
          alternating,
          falling,
          noise,
          within};
}

DEVICE_TEST(BadSegments, OffsetsThatDoNotRiseFromZeroToTheSize) {
  const Forms forms = {Form::inclusive, Form::exclusive, Form::reduce};
  for (const auto& offsets : bad_offsets()) expect_bad_offsets(q, kCount, offsets, forms);
  expect_bad_offsets<U32>(q, 0, {0, 1}, forms);
  expect_bad_offsets<U32>(q, 0, {0, 1, 0}, forms);

  for (const I64 wild : kWild) {
    expect_bad_offsets<I64>(q, kCount, {0, wild, kCount}, {Form::reduce});
    expect_bad_offsets<I64>(q, kCount, {wild, 5, kCount}, {Form::reduce});
  }
}

DEVICE_TEST(BadSegments, OffsetsOfAResultThatIsDiscarded) {
  const auto in = up::by_offsets(q.upload(random_items<U32>(kCount)), q.upload<U32>({0, 9, 8, kCount}));
  for (const Form form : {Form::inclusive, Form::reduce}) {
    fold(q, form, in, up::discard, up::plus);
    EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"offsets"}, [&] { q.finish(); }));
  }
}

DEVICE_TEST(BadSegments, OffsetsOfALazyInput) {
  const Guarded<U32> y(q, kCount);
  for (const auto& offsets : bad_offsets()) {
    const auto values = q.upload(random_items<U32>(offsets.size() - 1));
    EXPECT_TRUE(fails_at_the_wait(q, up::Errc::invalid_argument, y, [&] {
      up::map(q, up::per_segment(values, q.upload(offsets), kCount), y.buffer());
    })) << testing::PrintToString(offsets);
  }
  for (const I64 wild : kWild) {
    EXPECT_TRUE(fails_at_the_wait(q, up::Errc::invalid_argument, y, [&] {
      up::map(q, up::segment_index(q.upload<I64>({0, wild, kCount}), kCount), y.buffer());
    })) << wild;
  }
  // It does not read the last item.
  EXPECT_TRUE(fails_at_the_wait(q, up::Errc::invalid_argument, y, [&] {
    up::exclusive_scan(q, up::segment_index<U32>(q.upload<U32>({0, 2, 3, 4, 5, 7}), 6), y.buffer().slice(0, 6));
  }));
}

/// One bad range among good ones, and then as every range.
template <class T>
void expect_bad_range(const up::Queue& q, std::size_t count, T start, T stop) {
  const auto x = q.upload(random_items<U32>(count));
  const Guarded<U32> y(q, 3001);
  for (const std::size_t step : Sizes{2000, 1}) {
    std::vector<T> starts(y.buffer().size(), static_cast<T>(count / 2));
    std::vector<T> stops(starts.size(), static_cast<T>(count / 2 + count / 100));
    for (std::size_t s = step - 1; s < starts.size(); s += step) std::tie(starts[s], stops[s]) = std::pair(start, stop);
    EXPECT_TRUE(fails_at_the_wait(
        q, up::Errc::invalid_argument, y,
        [&] { up::reduce(q, up::by_ranges(x, q.upload(starts), q.upload(stops)), y.buffer(), kMix, 7U); }))
        << ", from " << start << " to " << stop;
  }
}

DEVICE_TEST(BadSegments, RangesThatRunBackwardsOrPastTheEnd) {
  constexpr U32 kMost = std::numeric_limits<U32>::max();
  const std::vector<std::pair<U32, U32>> all = {{9, 8},     {kCount, 0},    {0, kCount + 1}, {kCount + 1, kCount + 1},
                                                {0, kMost}, {kMost, kMost}, {kMost, 5}};
  for (const auto& [start, stop] : all) expect_bad_range(q, kCount, start, stop);
  expect_bad_range<U32>(q, 0, 0, 1);
  for (const I64 wild : kWild) {
    expect_bad_range<I64>(q, kCount, wild, 9);
    expect_bad_range<I64>(q, kCount, 0, wild);
    expect_bad_range<I64>(q, kCount, wild, wild + 1);
  }
}

DEVICE_TEST(BadSegments, AnOutputTooShortForTheRuns) {
  const Segments runs = Segments::by_key(skewed_lengths(5000));
  const auto x = q.upload(random_items<U32>(runs.size()));
  const auto keys = q.upload(runs.keys());
  const auto enough = q.allocate<U32>(5000);
  for (const std::size_t room : Sizes{0, 1, 4999}) {
    const Guarded<U32> y(q, room);
    EXPECT_TRUE(fails_at_the_wait(q, up::Errc::out_of_range, y,
                                  [&] { up::reduce(q, up::by_key(x, keys, enough), y.buffer(), kMix); }))
        << ", with room for " << room << " totals";
    EXPECT_TRUE(fails_at_the_wait(q, up::Errc::out_of_range, y,
                                  [&] { up::reduce(q, up::by_key(x, keys, y.buffer()), enough, kMix); }))
        << ", with room for " << room << " keys";
  }
}

}  // namespace
}  // namespace conformance
