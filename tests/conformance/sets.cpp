// unique, and the set operations.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/bytes.hpp"
#include "support/refusals.hpp"

namespace conformance {
namespace {

template <class T>
struct Six {
  T a, b, c, d, e, f;
};
template <class T>
UPSWEEP_STRUCT(Six<T>, a, b, c, d, e, f);

/// Too wide for a merge to move, and for a scan to carry.
using Wide = Six<Six<U64>>;

/// A tagged item has its key above these bits, and in them which item it is.
constexpr U64 kTagBits = 32;
constexpr auto kUntagged = [](auto v) { return v >> kTagBits; };

std::vector<U64> tagged(std::size_t count, U64 keys, U64 seed) {
  auto items = random_items<U64>(count, seed);
  for (std::size_t i = 0; i < count; ++i) items[i] = items[i] % keys << kTagBits | seed << 24 | i;
  return items;
}

std::vector<Wide> widened(const std::vector<U64>& items) {
  return tabulate(items.size(), [&](std::size_t i) {
    const Six<U64> part{~items[i], 1, 2, items[i], 3, items[i] * 3};
    return Wide{part, part, part, part, part, part};
  });
}

/// Whether `call(out)` writes and counts just these, in an output that has room for a few more.
template <class T, class Call>
testing::AssertionResult gives(const up::Queue& q, const std::vector<T>& want, const Call& call) {
  std::vector<T> whole(want.size() + 3);
  std::ranges::fill(std::as_writable_bytes(std::span(whole)), std::byte{0xA5});
  const auto out = q.upload(whole);
  const std::size_t count = call(out).get();
  if (count != want.size()) return testing::AssertionFailure() << count << " results, not " << want.size();
  std::ranges::copy(want, whole.begin());
  return same_bytes(q.download(out), whole);
}

template <class T, class Key>
void expect_unique(const up::Queue& q, const std::vector<T>& items, const Key& key) {
  const auto x = q.upload(items);
  const auto want = reference::unique(items, key);
  EXPECT_TRUE(gives(q, want, [&](const auto& out) { return up::unique(q, x, out, key); }));
  auto in_place = items;
  std::ranges::copy(want, in_place.begin());
  EXPECT_EQ(up::unique(q, x, x, key).get(), want.size());
  EXPECT_TRUE(same_bytes(q.download(x), in_place));
}

template <class T, class Key>
void expect_sets(const up::Queue& q, const std::vector<T>& first, const std::vector<T>& second, const Key& key) {
  const auto a = reference::sort(first, key);
  const auto b = reference::sort(second, key);
  const auto x = q.upload(a);
  const auto y = q.upload(b);
  EXPECT_TRUE(
      gives(q, reference::set_union(a, b, key), [&](const auto& out) { return up::set_union(q, x, y, out, key); }));
  EXPECT_TRUE(gives(q, reference::set_intersection(a, b, key),
                    [&](const auto& out) { return up::set_intersection(q, x, y, out, key); }));
  EXPECT_TRUE(gives(q, reference::set_difference(a, b, key),
                    [&](const auto& out) { return up::set_difference(q, x, y, out, key); }));
}

DEVICE_TEST(Unique, KeepsTheFirstOfEachRun) {
  for (const std::size_t n : Sizes{0, 1, 2, 33, 4096, 4097, kManyTiles}) {
    for (const U64 keys : {1U, 2U, 1000U}) {
      SCOPED_TRACE(testing::Message() << n << " items of " << keys << " keys");
      expect_unique(q, tagged(n, keys, 1), kUntagged);
      expect_unique(q, reference::sort(tagged(n, keys, 1)), kUntagged);
    }
  }
}

DEVICE_TEST(Unique, TakesATestOfEqualityAsStdDoes) {
  const auto x = q.upload<int>({1, 1, 2, 2, 2, 3, 4, 4});
  const auto is_near = [](auto a, auto b) { return a / 2 == b / 2; };
  EXPECT_TRUE(gives<int>(q, {1, 2, 3, 4}, [&](const auto& y) { return up::unique(q, x, y, std::equal_to<>{}); }));
  EXPECT_TRUE(gives<int>(q, {1, 2, 4}, [&](const auto& y) { return up::unique(q, x, y, is_near); }));
}

DEVICE_TEST(Unique, TakesNaNsAndZerosAsSortDoes) {
  const auto x = q.upload<float>({-0.0F, 0.0F, -NAN, NAN, 1e-45F, 0.0F, -0.0F, NAN});
  EXPECT_TRUE(gives<float>(q, {-0.0F, -NAN, 1e-45F, 0.0F, NAN}, [&](const auto& y) { return up::unique(q, x, y); }));
}

DEVICE_TEST(Unique, OfWideItemsByAComparison) {
  const auto is_before = [](auto x, auto y) { return kUntagged(x.e.d) < kUntagged(y.b.d); };
  expect_unique(q, widened(tagged(5001, 3, 1)), up::compare(is_before));
}

DEVICE_TEST(Unique, OfFusedInputsAndOutputs) {
  const auto x = q.upload<I32>({10, 11, 25, 20, 21, 12});
  const Guarded<I64> firsts(q, 3);
  const Guarded<U8> places(q, 3);
  const auto count = up::unique(q, up::reverse(up::zip(x, up::iota(6))), up::zip(firsts.buffer(), places.buffer()),
                                [](auto v, auto /*place*/) { return v / 10; });
  EXPECT_EQ(count.get(), 3U);
  EXPECT_TRUE(firsts.holds({12, 21, 11}));
  EXPECT_TRUE(places.holds({5, 4, 1}));
}

DEVICE_TEST(Unique, AnOutputThatIsTooShortOrOverlaps) {
  const auto x = q.upload<float>({1, 1, 2, 3});
  const Guarded<float> y(q, 2);
  const auto count = up::unique(q, x, y.buffer());
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"unique", "size 2"}, [&] { q.finish(); }));
  EXPECT_EQ(count.get(), 3U);
  EXPECT_TRUE(y.holds({1, 2}));

  const Refusals r{q};
  EXPECT_TRUE(r.refuses({"unique", "overlaps"}, [&] { up::unique(q, r.x.slice(1, 99), r.x); }));
  EXPECT_TRUE(r.refuses({"unique", "overlaps"}, [&] { up::unique(q, r.x, r.y, [&](auto v) { return r.y[v]; }); }));
}

DEVICE_TEST(Sets, FollowStdForDuplicatesAndOrigin) {
  using Counts = std::pair<std::size_t, std::size_t>;
  for (const auto& [m, n] : {Counts{0, 0}, {0, 5}, {5, 0}, {1, 1}, {33, 33}, {3, 9001}, {9001, 3}, {40'001, 39'000}}) {
    for (const U64 keys : {1U, 7U, 3000U, 100'000U}) {
      SCOPED_TRACE(testing::Message() << m << " and " << n << " items of " << keys << " keys");
      expect_sets(q, tagged(m, keys, 1), tagged(n, keys, 2), kUntagged);
    }
  }
}

DEVICE_TEST(Sets, OfEveryTwoCountsOfAKey) {
  constexpr U64 kMost = 20;
  std::vector<U64> a;
  std::vector<U64> b;
  for (U64 key = 0; key < kMost * kMost; ++key) {
    for (U64 i = 0; i < key / kMost; ++i) a.push_back(key << kTagBits | i);
    for (U64 i = 0; i < key % kMost; ++i) b.push_back(key << kTagBits | (kMost + i));
  }
  expect_sets(q, a, b, kUntagged);
}

DEVICE_TEST(Sets, OfNaNsAndZerosDescending) {
  expect_sets<float>(q, {NAN, -NAN, 2, -0.0F, -1}, {-NAN, 3, 2, 2, 0.0F, 0.0F}, up::descending);
}

DEVICE_TEST(Sets, OfWideItemsByAComparison) {
  const auto is_before = [](auto x, auto y) { return kUntagged(x.e.d) > kUntagged(y.b.d); };
  expect_sets(q, widened(tagged(3001, 900, 1)), widened(tagged(2000, 900, 2)), up::compare(is_before));
}

DEVICE_TEST(Sets, OfFusedInputsAndOutputs) {
  const auto x = q.upload<I32>({9, 4, 4, 1});
  const auto a = up::zip(up::reverse(x), up::iota<U8>(4));
  const auto b = up::zip(up::iota<I32>(3) * 2, up::cast<U8>(up::iota(3) + 10));
  const auto key = [](auto v, auto /*place*/) { return v; };
  const Guarded<I64> keys(q, 6);
  const Guarded<U8> places(q, 6);
  EXPECT_EQ(up::set_union(q, a, b, up::zip(keys.buffer(), up::reverse(places.buffer())), key).get(), 6U);
  EXPECT_TRUE(keys.holds({0, 1, 2, 4, 4, 9}));
  EXPECT_TRUE(places.holds({3, 2, 1, 11, 0, 10}));
  EXPECT_EQ(up::set_difference(q, a, b, up::discard, key).get(), 3U);
}

DEVICE_TEST(Sets, OfUnsortedItemsStayWithinTheirBuffers) {
  const auto a = tagged(20'001, 50, 1);
  const auto b = tagged(9000, 50, 2);
  const auto x = q.upload(a);
  const auto y = q.upload(b);
  auto all = a;
  all.insert(all.end(), b.begin(), b.end());
  std::ranges::sort(all);
  const auto expect_some_of_them = [&](std::size_t room, const auto& call) {
    const Guarded<U64> out(q, room);
    const std::size_t count = call(out.buffer()).get();
    ASSERT_LE(count, room);
    auto got = q.download(out.buffer().slice(0, count));
    EXPECT_TRUE(std::ranges::includes(all, reference::sort(got)));
    got.resize(room, Guarded<U64>::sentinels(1).front());
    EXPECT_TRUE(out.holds(got));
  };
  expect_some_of_them(all.size(), [&](const auto& out) { return up::set_union(q, x, y, out, kUntagged); });
  expect_some_of_them(a.size(), [&](const auto& out) { return up::set_intersection(q, x, y, out, kUntagged); });
  expect_some_of_them(a.size(), [&](const auto& out) { return up::set_difference(q, x, y, out, kUntagged); });
}

DEVICE_TEST(Sets, AnOutputThatIsTooShortOrOverlaps) {
  const Guarded<float> y(q, 2);
  const auto count = up::set_union(q, q.upload<float>({5, 3}), q.upload<float>({4, 3}), y.buffer(), up::descending);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"set_union", "3 results", "size 2"}, [&] { q.finish(); }));
  EXPECT_EQ(count.get(), 3U);
  EXPECT_TRUE(y.holds({5, 4}));

  const Refusals r{q};
  EXPECT_TRUE(r.refuses({"set_union", "overlaps"}, [&] { up::set_union(q, r.x, r.y, r.x); }));
  EXPECT_TRUE(r.refuses({"set_intersection", "overlaps"}, [&] { up::set_intersection(q, r.x, r.y, r.y); }));
  EXPECT_TRUE(r.refuses({"set_difference", "overlaps"}, [&] { up::set_difference(q, r.x, r.y, r.x); }));
  EXPECT_TRUE(r.refuses({"sizes differ"}, [&] { up::set_union(q, r.x, r.x + r.x.slice(0, 9), r.y); }));
  EXPECT_TRUE(r.refuses({"2^44"}, [&] { up::set_difference(q, r.x, up::iota<I32>(SIZE_MAX - 1), r.y); }));
}

}  // namespace
}  // namespace conformance
