// `first`, whose count only the device knows.

#include <algorithm>
#include <upsweep/reference.hpp>
#include <vector>

#include "support/refusals.hpp"

namespace conformance {
namespace {

constexpr std::array<std::size_t, 6> kCounts = {0, 1, 1000, 8192, 70'003, kManyTiles};

template <class T>
std::vector<T> first_of(const std::vector<T>& items, std::size_t count) {
  return {items.begin(), items.begin() + static_cast<std::ptrdiff_t>(count)};
}

DEVICE_TEST(First, LeavesTheRestOfAMapAlone) {
  const auto items = random_items<U32>(kManyTiles);
  const auto x = q.upload(items);
  for (const std::size_t count : kCounts) {
    const auto n = up::evaluate(q, count);
    const Guarded<U32> y(q, kManyTiles);
    up::map(q, up::first(x, n) + up::iota<U32>(kManyTiles), y.buffer());
    EXPECT_TRUE(
        y.holds(with_room(tabulate(count, [&](std::size_t i) { return items[i] + static_cast<U32>(i); }), kManyTiles)));
    const auto calls = Guarded<U32>::copy_of(q, {0});
    up::for_each(q, up::first(x, n), [&](auto item) { up::atomic_add(calls.buffer(), 0, item); });
    EXPECT_TRUE(calls.holds({up::reference::reduce<U32>(first_of(items, count))})) << count;
  }
}

DEVICE_TEST(First, GivesTheBitsOfASlice) {
  NEEDS_EXACT(q);
  const auto items = random_items<float>(kManyTiles);
  const auto x = q.upload(items);
  for (const std::size_t count : kCounts) {
    const auto in = up::first(x, up::evaluate(q, static_cast<int>(count)));
    const auto own = first_of(items, count);
    EXPECT_TRUE(same_value(up::reduce(q, in).get(), up::reference::reduce(own))) << count;
    const Guarded<float> y(q, kManyTiles);
    up::inclusive_scan(q, in, y.buffer());
    EXPECT_TRUE(y.holds(with_room(up::reference::inclusive_scan(own), kManyTiles))) << count;
    auto before = up::reference::exclusive_scan(own);
    up::exclusive_scan(q, in, y.buffer());
    EXPECT_TRUE(y.holds(with_room(before, kManyTiles))) << count;
    const Guarded<float> longer(q, kManyTiles + 1);
    up::exclusive_scan(q, in, longer.buffer());
    before.push_back(up::reference::reduce(own));
    EXPECT_TRUE(longer.holds(with_room(before, kManyTiles + 1))) << count;
  }
}

DEVICE_TEST(First, TakesAHeavyOperator) {
  const auto heavy = [](auto a, auto b) {
    auto sum = a + b;
    for (int round = 0; round < 8; ++round) sum = (sum * 3U) * 0xAAAAAAABU;  // its inverse
    return sum;
  };
  const auto items = random_items<U32>(kManyTiles);
  for (const std::size_t count : kCounts) {
    const Guarded<U32> y(q, kManyTiles);
    up::inclusive_scan(q, up::first(q.upload(items), up::evaluate(q, count)), y.buffer(), heavy);
    EXPECT_TRUE(y.holds(with_room(up::reference::inclusive_scan<U32>(first_of(items, count)), kManyTiles))) << count;
  }
}

DEVICE_TEST(First, CarriesAPipelineOn) {
  const auto items = random_items<U32>(kManyTiles);
  for (const U32 limit : {0U, 1U << 24, 3U << 30}) {
    std::vector<U32> kept;
    std::ranges::copy_if(items, std::back_inserter(kept), [&](U32 v) { return v < limit && v % 2 == 1; });
    const auto x = q.upload(items);
    const auto small = up::copy_if(q, x, x, [&](auto v) { return v < limit; });
    const auto odd = up::copy_if(q, up::first(x, small), x, [](auto v) { return v % 2 == 1; });
    const Guarded<U32> counts(q, 4);
    up::histogram(q, up::first(x, odd) % 4, counts.buffer());
    const auto exact = up::reduce(q, up::cast<float>(up::first(x, odd) % 8), up::exact_sum);

    EXPECT_EQ(odd.get(), kept.size());
    EXPECT_TRUE(same(q.download(x.slice(0, kept.size())), kept));
    std::vector<U32> want(4);
    U32 sum = 0;
    for (const U32 v : kept) ++want[v % 4], sum += v % 8;
    EXPECT_TRUE(counts.holds(want));
    EXPECT_EQ(exact.get(), static_cast<float>(sum));
  }
}

DEVICE_TEST(First, ReadsNothingPastItsCount) {
  const auto table = q.upload<U32>({5, 6});
  const auto in =
      up::transform(up::first(q.upload<U32>({1, 0, 1, 99, 99}), up::evaluate(q, 3)), [&](auto i) { return table[i]; });
  EXPECT_EQ(up::reduce(q, in).get(), 17U);
  EXPECT_EQ(up::argmin(q, in).get().index, 1U);
  EXPECT_EQ(up::reduce(q, up::first(in, up::evaluate(q, 2))).get(), 11U);
}

DEVICE_TEST(First, ReportsABadCountAtTheWait) {
  const Guarded<U32> y(q, 1000);
  const auto copy = [&](std::size_t size, int count) {
    up::map(q, up::first(up::iota<U32>(size), up::evaluate(q, count)), y.buffer().slice(0, size));
  };
  EXPECT_TRUE(fails_at_the_wait(q, up::Errc::out_of_range, y, [&] { copy(0, 1); }));
  EXPECT_TRUE(fails_at_the_wait(q, up::Errc::out_of_range, y, [&] { copy(1000, -1); }));
  EXPECT_TRUE(y.is_untouched());
  EXPECT_TRUE(fails_at_the_wait(q, up::Errc::out_of_range, y, [&] { copy(1000, 1001); }));

  const auto sum = up::reduce(q, up::first(y.buffer(), up::evaluate(q, 5000)));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"first 5000", "has 1000"}, [&] { (void)sum.get(); }));
  const auto least = up::argmin(q, up::first(y.buffer(), up::evaluate(q, 0)));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"argmin", "first 0"}, [&] { (void)least.get(); }));
}

DEVICE_TEST(First, IsRefusedWhereItWouldMeanSomethingElse) {
  const Refusals r{q};
  const auto in = up::first(r.x, up::evaluate(q, 10));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::map(q, up::reverse(in), r.y); }));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::map(q, up::slice(in, 1, 5), r.y.slice(0, 5)); }));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::inclusive_scan(q, up::rows(in, 10), r.y); }));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::sort(q, up::rows(in, 10), r.y); }));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::reduce(q, up::by_index(up::rows(in, 10), up::iota(10)), r.y); }));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::map(q, up::totals(up::rows(in, 1), up::max), r.y); }));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::map(q, up::lower_bound(in, in), r.y); }));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::map(q, up::transposed(in, 10, 10) + in, r.y); }));
  EXPECT_TRUE(r.refuses({"up::first"}, [&] { up::map(q, in + up::transposed(in, 10, 10), r.y); }));
  EXPECT_TRUE(r.refuses({"Scalar is empty"}, [&] { up::map(q, up::first(r.x, up::Scalar<int>()), r.y); }));
}

}  // namespace
}  // namespace conformance
