// for_each of ranges, whose items the threads share evenly.

#include <vector>

#include "support/bins.hpp"
#include "support/refusals.hpp"

namespace conformance {
namespace {

/// Each call counts its item, and adds a mix of it and its place to its range's sum.
testing::AssertionResult visits_each_once(const up::Queue& q, std::size_t count, const Sizes& starts,
                                          const Sizes& lengths) {
  const Sizes stops = tabulate(starts.size(), [&](std::size_t s) { return starts[s] + lengths[s]; });
  const auto items = random_items<U32>(count);
  std::vector<U32> want_visits(count);
  std::vector<U32> want_sums(starts.size());
  const auto visits = Guarded<U32>::copy_of(q, want_visits);
  const auto sums = Guarded<U32>::copy_of(q, want_sums);
  const auto in = up::zip(q.upload(items), up::iota<U32>(count));
  up::for_each(q, up::by_ranges(in, q.upload(starts), q.upload(stops)), [&](auto range, auto item, auto at) {
    up::atomic_add(visits.buffer(), at, 1);
    up::atomic_add(sums.buffer(), range, item ^ at);
  });
  for (std::size_t s = 0; s < starts.size(); ++s) {
    for (std::size_t at = starts[s]; at < stops[s]; ++at) {
      ++want_visits[at];
      want_sums[s] += items[at] ^ static_cast<U32>(at);
    }
  }
  if (auto result = visits.holds(want_visits); !result) return result;
  return sums.holds(want_sums);
}

DEVICE_TEST(ForEachRange, VisitsEachItemOnce) {
  constexpr std::size_t kCount = 70'001;
  Sizes sparse(20'001, 0);
  sparse[7] = sparse[19'000] = 100;
  for (const Sizes& lengths : {skewed_lengths(20'000), Sizes(20'001, 1), boundary_sizes(kCount), sparse, Sizes(9, 63),
                               Sizes(9, 64), Sizes{0}, Sizes{}}) {
    const auto bits = random_items<U64>(lengths.size());
    const Sizes starts = tabulate(lengths.size(), [&](std::size_t s) { return bits[s] % (kCount - lengths[s] + 1); });
    ASSERT_TRUE(visits_each_once(q, kCount, starts, lengths));
  }
  EXPECT_TRUE(visits_each_once(q, 5, {5, 0, 5}, {0, 5, 0}));
  EXPECT_TRUE(visits_each_once(q, 0, {0, 0}, {0, 0}));
}

// So many items make each share longer.
DEVICE_TEST(ForEachRange, OfThousandsOfTimesTheInput) {
  EXPECT_TRUE(visits_each_once(q, 5000, tabulate(3001, [](std::size_t s) { return s % 700; }), Sizes(3001, 4301)));
}

DEVICE_TEST(ForEachRange, ReadsTheBoundsBeforeItWrites) {
  const auto bounds = q.upload<U32>({0, 3, 3, 5});
  const auto y = Guarded<U32>::copy_of(q, {9, 9, 9, 9, 9});
  up::for_each(q, up::by_ranges(up::reverse(up::iota(5)), bounds.slice(0, 3), bounds.slice(1, 3)),
               [&](auto range, auto at) {
                 up::store(y.buffer(), at, range);
                 up::atomic_max(bounds, range, 4);
               });
  EXPECT_TRUE(y.holds({2, 2, 0, 0, 0}));
}

DEVICE_TEST(ForEachRange, ReportsABadRangeAndNoReadInAGap) {
  const auto table = q.upload<U32>({10, 20});
  const auto in = up::transform(q.upload<U32>({9, 0, 1, 9, 9, 1, 9}), [&](auto i) { return table[i]; });
  const auto y = Guarded<U32>::copy_of(q, {0, 0});
  const auto add_up = [&](int start, int stop) {
    up::for_each(q, up::by_ranges(in, q.upload({5, start}), q.upload({6, stop})),
                 [&](auto range, auto item) { up::atomic_add(y.buffer(), range, item); });
  };
  add_up(1, 3);
  EXPECT_TRUE(y.holds({20, 30}));
  EXPECT_TRUE(fails_at_the_wait(q, up::Errc::out_of_range, y, [&] { add_up(1, 4); }));
  for (const auto& range : {std::pair(3, 2), std::pair(-1, 2), std::pair(7, 8)})
    EXPECT_TRUE(fails_at_the_wait(q, up::Errc::invalid_argument, y, [&] { add_up(range.first, range.second); }));
}

DEVICE_TEST(ForEachRange, RefusesBeforeItWrites) {
  const Refusals t{q};
  const auto bounds = up::iota(10);
  const auto refuses = [&](const std::vector<std::string>& words, const auto& ranges) {
    return t.refuses(words, [&] { up::for_each(q, ranges, [&](auto range, auto v) { up::store(t.y, range, v); }); });
  };
  const auto three = up::reduce(q, up::iota(3));
  EXPECT_TRUE(refuses({"for_each", "10", "9"}, up::by_ranges(t.x, bounds, up::iota(9))));
  EXPECT_TRUE(refuses({"for_each", "overlap"}, up::by_ranges(t.y, bounds, bounds + 1)));
  EXPECT_TRUE(refuses({"for_each", "up::first"}, up::by_ranges(up::first(t.x, three), bounds, bounds)));
  EXPECT_TRUE(refuses({"for_each", "up::first"}, up::by_ranges(t.x, up::first(bounds, three), bounds)));
}

}  // namespace
}  // namespace conformance
