// Calls that need no tree: copy_if, argmax, and reduces of integers by built-in operators.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

template <class T>
void keep_at_every_density(const up::Queue& q) {
  constexpr std::size_t kCount = 70'017;
  const auto items = random_items<T>(kCount);
  const auto tickets = random_items<U8>(kCount, 2);
  const auto in = up::zip(up::iota<I32>(kCount), q.upload(items), q.upload(tickets));
  for (const I32 limit : {-1, 1, 9, 12, 128, 255, 256, 300}) {
    std::vector<I32> positions;
    std::vector<T> kept;
    for (std::size_t i = 0; i < kCount; ++i) {
      if (std::cmp_greater_equal(tickets[i], limit)) continue;
      positions.push_back(static_cast<I32>(i));
      kept.push_back(items[i]);
    }
    const Guarded<I32> y(q, kCount);
    const Guarded<T> z(q, kCount, 1);
    const auto count = up::copy_if(q, in, up::zip(y.buffer(), z.buffer(), up::discard),
                                   [&](auto /*i*/, auto /*item*/, auto ticket) { return ticket < limit; });
    EXPECT_EQ(count.get(), kept.size()) << limit;
    EXPECT_TRUE(y.holds(with_room(positions, kCount))) << limit;
    EXPECT_TRUE(z.holds(with_room(kept, kCount))) << limit;
  }
}

DEVICE_TEST(AnyOrder, CopyIfOfEachWidthAtEveryDensity) {
  keep_at_every_density<U8>(q);
  keep_at_every_density<I16>(q);
  keep_at_every_density<float>(q);
  keep_at_every_density<U64>(q);
}

template <class T>
void count_beside_any_number(const up::Queue& q) {
  auto items = random_items<T>(20'001);
  items[5] = std::numeric_limits<T>::min();
  items[6] = std::numeric_limits<T>::max();
  const auto x = q.upload(items);
  for (const I32 edge : {I32{items[5]}, I32{items[6]}, I32{items[7]}, 70'000, -70'000}) {
    for (const I32 n : {edge - 1, edge, edge + 1}) {
      const auto count = [&](auto test) { return static_cast<U64>(std::ranges::count_if(items, test)); };
      const U64 less = count([&](T v) { return v < n; });
      const U64 equal = count([&](T v) { return v == n; });
      const U64 all = items.size();
      EXPECT_EQ(up::reduce(q, up::zip((x < n), x <= n, x == n, x != n, x >= n, (x > n))).get(),
                std::tuple(less, less + equal, equal, all - equal, all - less, all - less - equal))
          << n;
    }
  }
}

DEVICE_TEST(AnyOrder, CountsOfNarrowItemsBesideNumbersThatTheyCannotHold) {
  count_beside_any_number<U8>(q);
  count_beside_any_number<I16>(q);
}

DEVICE_TEST(AnyOrder, ASumOfOneOfTwoNumbers) {
  for (const std::size_t size : Sizes{100, kManyTiles}) {
    const auto flags = random_items<bool>(size);
    const auto set = std::ranges::count(flags, true);
    EXPECT_EQ(up::reduce(q, up::select(q.upload(flags), -3, 70'000)).get(),
              -3 * set + 70'000 * (std::ssize(flags) - set));
  }
}

DEVICE_TEST(AnyOrder, EachFieldHasItsOwnOperatorAndWidth) {
  const auto mixed = [](auto a, auto b) {
    using std::get;
    return std::tuple(get<0>(a) + get<0>(b), up::min(get<1>(a), get<1>(b)), get<2>(b) ^ get<2>(a),
                      get<3>(a) + get<3>(b));
  };
  const auto on_host = [](auto a, auto b) {
    using std::get;
    return std::tuple(get<0>(a) + get<0>(b), std::min(get<1>(a), get<1>(b)), get<2>(b) ^ get<2>(a),
                      get<3>(a) + get<3>(b));
  };
  const std::tuple<U64, I32, U32, U64> init(5, -7, 9, 1);
  for (const Segments& rows :
       {Segments::rows(3, kManyTiles), Segments::rows(50, 1001), Segments::rows(50, 130), Segments::rows(50, 9)}) {
    const auto items = random_items<I8>(rows.size());
    const auto x = q.upload(items);
    const auto in =
        up::zip(up::cast<U64>(x), up::cast<I32>(x), up::cast<U32>(up::cast<U8>(x)), up::cast<U64>(up::cast<U16>(x)));
    const auto fields = zipped(converted<U64>(items), converted<I32>(items), converted<U32>(converted<U8>(items)),
                               converted<U64>(converted<U16>(items)));
    const Guarded<U64> sums(q, rows.count());
    const Guarded<I32> least(q, rows.count());
    const Guarded<U32> parities(q, rows.count());
    const Guarded<U64> wrapped(q, rows.count());
    up::reduce(q, rows.lines(in), up::zip(sums.buffer(), least.buffer(), parities.buffer(), wrapped.buffer()), mixed,
               init);
    const auto want = rows.expected(Form::reduce, fields, on_host, init);
    EXPECT_TRUE(sums.holds(column<0>(want))) << rows.describe();
    EXPECT_TRUE(least.holds(column<1>(want))) << rows.describe();
    EXPECT_TRUE(parities.holds(column<2>(want))) << rows.describe();
    EXPECT_TRUE(wrapped.holds(column<3>(want))) << rows.describe();
  }
}

/// Each row has its winner later than the one before, a tie after it, and for floats a NaN in every third.
template <class T>
void find_at_every_position(const up::Queue& q) {
  for (const std::size_t length : Sizes{4, 10, 33, 70, 300, 20'000}) {
    const std::size_t height = std::clamp<std::size_t>(length, 20, 150);
    std::vector<T> items = random_items<T>(height * length, 1, Data::whole);
    Sizes want(height);
    for (std::size_t row = 0; row < height; ++row) {
      T* const first = items.data() + row * length;
      want[row] = row * (length - 1) / (height - 1);
      first[want[row]] = first[length - 1] = 9;
      if (!std::is_floating_point_v<T> || row % 3 != 0) continue;
      first[0] = 10;
      first[want[row]] = first[length - 1] = std::numeric_limits<T>::quiet_NaN();
    }
    const auto x = q.upload(items);
    const Guarded<std::size_t> greatest(q, height);
    const Guarded<std::size_t> least(q, height);
    up::argmax(q, up::rows(x, length), up::zip(up::discard, greatest.buffer()));
    up::argmin(q, up::rows(up::cast<T>(20 - x), length), up::zip(up::discard, least.buffer()));
    EXPECT_TRUE(greatest.holds(want)) << length;
    EXPECT_TRUE(least.holds(want)) << length;
  }
}

DEVICE_TEST(AnyOrder, ExtremesAtEveryPosition) {
  find_at_every_position<U8>(q);
  find_at_every_position<I16>(q);
  find_at_every_position<I64>(q);
  find_at_every_position<float>(q);
}

DEVICE_TEST(AnyOrder, AnOperatorThatTakesTheLastOfEqualsIsNoArgmax) {
  const auto x = q.upload(random_items<I32>(kManyTiles, 1, Data::whole));
  const auto last = [](auto a, auto b) { return up::select(!(std::get<0>(b) < std::get<0>(a)), b, a); };
  const auto items = reversed(q.download(x));
  const auto from_end = static_cast<U32>(std::ranges::max_element(items) - items.begin());
  EXPECT_EQ(up::reduce(q, up::zip(x, up::iota<U32>(kManyTiles)), last).get(), std::tuple(3, kManyTiles - 1 - from_end));
}

}  // namespace
}  // namespace conformance
