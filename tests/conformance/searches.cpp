// lower_bound and upper_bound.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>
#include <vector>

#include "support/refusals.hpp"

namespace conformance {
namespace {

struct Person {
  U8 age;
  float height;
};
UPSWEEP_STRUCT(Person, age, height);

using Bounds = std::tuple<std::size_t, std::size_t>;

template <class... Arguments>
auto both_bounds(const Arguments&... arguments) {
  return std::tuple(up::lower_bound(arguments...), up::upper_bound(arguments...));
}

template <class... Arguments>
Bounds bounds(const up::Queue& q, const Arguments&... arguments) {
  return up::evaluate(q, both_bounds(arguments...)).get();
}

/// Sorts the items, and looks for each that is sought.
template <class T, class Key = std::less<>>
testing::AssertionResult finds(const up::Queue& q, const std::vector<T>& items, const std::vector<T>& sought,
                               const Key& key = {}) {
  const auto sorted = reference::sort(items, key);
  const auto x = q.upload(sorted);
  const auto v = q.upload(sought);
  const Guarded<U64> lower(q, sought.size());
  const Guarded<U64> upper(q, sought.size());
  up::map(q, up::zip(up::lower_bound(x, v, key), up::upper_bound(x, v, key)), up::zip(lower.buffer(), upper.buffer()));
  const auto each = [&](auto search) {
    return tabulate(sought.size(), [&](std::size_t i) -> U64 { return search(i); });
  };
  if (auto result = lower.holds(each([&](auto i) { return reference::lower_bound(sorted, sought[i], key); })); !result)
    return result << " (lower)";
  return upper.holds(each([&](auto i) { return reference::upper_bound(sorted, sought[i], key); }));
}

/// The type's ends, and the numbers at which other types end or begin to round.
template <class T>
std::vector<T> edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> numbers = {Limits::lowest(), Limits::max()};
  for (const int power : {0, 1, 7, 8, 11, 16, 24, 31, 32, 40, 53, 63, 64}) {
    for (const long double step : {-1.0L, -0.5L, 0.0L, 0.1L, 1.0L}) {
      for (const long double number : {std::ldexp(1.0L, power) + step, -std::ldexp(1.0L, power) - step}) {
        if (number < Limits::lowest() || number > Limits::max()) continue;
        numbers.push_back(T(static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(number)));
      }
    }
  }
  if constexpr (!Limits::is_integer) {
    numbers.insert(numbers.end(), {T(-0.0F), Limits::denorm_min(), Limits::infinity(), T(-Limits::infinity()),
                                   Limits::quiet_NaN(), T(-Limits::quiet_NaN())});
  }
  return numbers;
}

/// Looks for each edge of V among those of T, first from a buffer and then as a host number.
template <class T, class V, bool IsTraced = true, class Key = std::less<>>
void expect_true_values(const up::Queue& q, const Key& key = {}) {
  const auto sorted = reference::sort(edges<T>(), key);
  const auto exact = tabulate(sorted.size(), [&](std::size_t i) { return static_cast<long double>(+sorted[i]); });
  const auto x = q.upload(sorted);
  const auto sought = edges<V>();
  for (std::size_t i = 0; i < sought.size(); ++i) {
    const V v = sought[i];
    const Bounds want(reference::lower_bound(exact, +v, key), reference::upper_bound(exact, +v, key));
    ASSERT_EQ(bounds(q, x, v, key), want) << +v;
    if constexpr (IsTraced) {
      ASSERT_EQ(bounds(q, x, up::evaluate(q, v), key), want) << +v;
    }
  }
}

DEVICE_TEST(Searches, FindEveryPlaceWithOneKernelForAllSizes) {
  const auto sought = tabulate(3001, [](std::size_t i) { return static_cast<I32>(i) - 1500; });
  ASSERT_TRUE(finds(q, sought, sought));
  const std::size_t kernels = q.device().statistics().kernels;
  for (const std::size_t n : Sizes{0, 1, 2, 3, 4, 7, 8, 9, 1023, 1024, 1025, kManyTiles}) {
    auto items = random_items<I32>(n);
    for (I32& item : items) item %= 1400;
    EXPECT_TRUE(finds(q, items, sought)) << n;
  }
  EXPECT_EQ(q.device().statistics().kernels, kernels);
}

DEVICE_TEST(Searches, TakeEveryOrderOfSort) {
  const auto floats = edges<float>();
  EXPECT_TRUE(finds(q, floats, floats));
  EXPECT_TRUE(finds(q, floats, floats, up::descending));
  EXPECT_TRUE(finds(q, floats, floats, std::greater<float>{}));  // NOLINT(modernize-use-transparent-functors)
  const auto words = random_items<U32>(1000);
  const auto sought = random_items<U32>(1000, 2);
  EXPECT_TRUE(finds(q, words, sought, [](auto v) { return std::tuple(v % 7U, up::descending(v >> 28U)); }));
  EXPECT_TRUE(finds(q, words, sought, up::compare([](auto a, auto b) { return a % 100U > b % 100U; })));
}

DEVICE_TEST(Searches, CompareOtherTypesByTheirTrueValues) {
  NEEDS_EXACT(q);
  expect_true_values<U32, I64>(q);
  expect_true_values<I64, U64>(q, up::descending);
  expect_true_values<I32, float>(q);
  expect_true_values<float, U64>(q, up::descending);
  expect_true_values<up::half, float>(q);
  // The host places these, so the device needs no double.
  expect_true_values<U64, double, false>(q);
  expect_true_values<float, double, false>(q);
}

DEVICE_TEST(Searches, LookForAnItemAKeyOrItsFirstFields) {
  const auto people = q.upload<Person>({{20, 1.9F}, {30, 1.8F}, {30, 1.7F}, {30, 1.7F}, {30, 1.5F}, {255, 1.6F}});
  const auto key = [](auto p) { return std::tuple(p.age, up::descending(p.height)); };
  EXPECT_EQ(bounds(q, people, Person{30, 1.7F}, key), Bounds(2, 4));
  EXPECT_EQ(bounds(q, people, 30, key), Bounds(1, 5));
  EXPECT_EQ(bounds(q, people, 256 + 30, key), Bounds(6, 6));
  EXPECT_EQ(bounds(q, people, std::tuple(30.0, 1.5), key), Bounds(4, 5));
  EXPECT_EQ(bounds(q, people, std::tuple(30.0, 1.7), key), Bounds(4, 4));  // 1.7F is a little more
  EXPECT_EQ(bounds(q, people, std::tuple(29.5, 1.5), key), Bounds(1, 1));
  EXPECT_EQ(bounds(q, people, std::tuple(30.5, 2.0), key), Bounds(5, 5));
  EXPECT_EQ(
      up::evaluate(q, up::lower_bound(people, 31, up::compare([](auto p, auto age) { return p.age < age; }))).get(),
      5U);
}

DEVICE_TEST(Searches, ApplyTheKeyToANumberAmongNumbers) {
  const auto x = q.upload<U32>({9, 5, 5, 0});
  const auto key = [](auto v) { return ~v; };
  EXPECT_EQ(bounds(q, x, 5, key), Bounds(1, 3));
  EXPECT_EQ(bounds(q, up::transform(x, key), ~5U), Bounds(1, 3));
  const auto distance = [](auto v) { return up::abs(up::cast<float>(v) - 10); };
  EXPECT_EQ(bounds(q, x, 5.5F, distance), Bounds(1, 1));
  EXPECT_EQ(bounds(q, x, -1.0F, distance), Bounds(4, 4));
}

DEVICE_TEST(Searches, FuseWithOtherInputsAndScalars) {
  const auto x = q.upload<I32>({8, 6, 6, 2});
  const auto pairs = up::zip(up::reverse(x) / 2, up::iota<U8>(4));
  const auto offset = up::lower_bound(up::reverse(x), up::reduce(q, x, up::max));
  const Guarded<U64> y(q, 4);
  up::inclusive_scan(q, up::upper_bound(pairs, up::zip(up::iota<I32>(4), x - 5)), y.buffer(), up::plus, offset);
  EXPECT_TRUE(y.holds({3, 4, 5, 6}));
}

DEVICE_TEST(Searches, PastTwoToTheThirtyTwo) {
  for (const std::size_t n : Sizes{UINT32_MAX - 1, UINT32_MAX, std::size_t{1} << 40}) {
    EXPECT_EQ(bounds(q, up::iota(n), n - 1), Bounds(n - 1, n));
    EXPECT_EQ(bounds(q, up::iota(n), std::size_t{0}), Bounds(0, 1));
  }
}

DEVICE_TEST(Searches, OfAPartStayWithinIt) {
  const auto columns = q.upload<I32>({4, 7, 7, 1, 2, 7, 9, 0});
  const auto offsets = q.upload<I32>({0, 3, 3, 7, 8});
  const Guarded<U32> lower(q, 5);
  const Guarded<U32> upper(q, 5);
  // The last item has no end, and so a bad part, but its result is not chosen.
  const auto search = [&](std::size_t rows) {
    up::map(q, up::iota(5), up::zip(lower.buffer(), upper.buffer()), [&](auto row) {
      return up::select(row < rows, both_bounds(columns, offsets[row], offsets.at_or(row + 1, 0), 7), std::tuple(0, 0));
    });
    q.finish();
  };
  search(4);
  EXPECT_TRUE(lower.holds({1, 3, 5, 8, 0}));
  EXPECT_TRUE(upper.holds({3, 3, 6, 8, 0}));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"map", "bound 8", "first <= last"}, [&] { search(5); }));

  EXPECT_EQ(bounds(q, columns, 8, 8, 0), Bounds(8, 8));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"bound 9"}, [&] { bounds(q, columns, 0, 9, 0); }));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"bound -1"}, [&] { bounds(q, columns, -1, 3, 0); }));
}

DEVICE_TEST(Searches, OfUnsortedItemsReadOnlyThose) {
  const auto items = random_items<I32>(1001);
  const auto x = q.upload(items);
  // A read outside `x` would be an error here, where a search of a buffer would take a zero.
  const auto checked = up::transform(up::iota(x.size()), [&](auto i) { return x[i]; });
  const auto places = up::zip(up::lower_bound(checked, x), up::upper_bound(checked, x));
  const auto [lower, upper] = up::reduce(q, places, up::max).get();
  EXPECT_LE(lower, x.size());
  EXPECT_LE(upper, x.size());
}

DEVICE_TEST(Searches, AreRefusedOverWhatTheySearch) {
  const Refusals r{q};
  EXPECT_TRUE(r.refuses({"overlaps"}, [&] { up::map(q, up::lower_bound(r.x, r.y), r.x); }));
  EXPECT_TRUE(r.refuses({"sizes differ"}, [&] { up::map(q, up::lower_bound(r.x + r.x.slice(0, 9), r.y), r.y); }));
}

DEVICE_TEST(Searches, LiveBesideThoseOfStd) {
  using namespace up;
  const std::vector<I32> items = {5, 3, 3, 1};
  const auto x = q.upload(items);
  // NOLINTNEXTLINE(modernize-use-ranges): this is the call that might clash
  EXPECT_EQ(lower_bound(items.begin(), items.end(), 3, std::greater<>{}) - items.begin(), 1);
  EXPECT_EQ(reduce(q, upper_bound(x, x, std::greater<>{})).get(), 1U + 3 + 3 + 4);
}

}  // namespace
}  // namespace conformance
