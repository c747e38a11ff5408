// merge.

#include <tuple>
#include <vector>

#include "support/sorts.hpp"

namespace conformance {
namespace {

template <class T, class Key>
testing::AssertionResult merges_at(const up::Queue& q, const std::vector<T>& items, const Sizes& splits, Key key) {
  for (const std::size_t split : splits) {
    if (split > items.size()) continue;
    if (auto result = merges(q, items, split, key); !result) return result;
  }
  return testing::AssertionSuccess();
}

DEVICE_TEST(Merge, OfEverySize) {
  EXPECT_TRUE(for_all(tile_edges(), {Spread::skewed},
                      [&](std::size_t n, Spread spread) { return merges(q, keys<U32>(n, spread), n / 3, kHighBits); }));
  EXPECT_TRUE(merges(q, keys<U32>(1'000'003, Spread::noise), 500'000, kHighBits));
}

// With rising and falling keys, all of one input goes before all of the other.
DEVICE_TEST(Merge, OfEveryBalance) {
  EXPECT_TRUE(for_all({1, 2, 300, 17'409}, all_spreads(), [&](std::size_t n, Spread spread) {
    return merges_at(q, keys<U32>(n, spread), {0, 1, 4352, n / 2, n - 1, n}, kHighBits);
  }));
}

DEVICE_TEST(Merge, ByAComparison) {
  EXPECT_TRUE(for_all(some_tile_edges(8), {Spread::noise, Spread::few}, [&](std::size_t n, Spread spread) {
    return merges(q, keys<U32>(n, spread), n / 2, kByLastDigits);
  }));
}

DEVICE_TEST(Merge, KeepsTheBitsOfZerosAndNans) {
  EXPECT_TRUE(for_all({201, 70'001}, {Spread::edges}, [&](std::size_t n, Spread spread) {
    return merges(q, keys<float>(n, spread), n / 2, up::descending);
  }));
}

DEVICE_TEST(Merge, OfBareIntegers) {
  EXPECT_TRUE(for_all({2, 17, 49, 300, 70'001}, all_spreads(), [&](std::size_t n, Spread spread) {
    const Sizes splits = {1, 16, n / 2, n - 1};
    const auto narrow = merges_at(q, keys<I32>(n, spread), splits, up::descending);
    return narrow ? merges_at(q, keys<U64>(n, spread), splits, up::identity) : narrow;
  }));
}

DEVICE_TEST(Merge, OfBytes) { EXPECT_TRUE(merges(q, keys<I8>(kManyTiles, Spread::noise), 70'001, up::identity)); }

DEVICE_TEST(Merge, OfAnInputWithItself) {
  const auto items = tabulate(20'001, [](std::size_t i) { return static_cast<U32>(1000 * i); });
  const auto x = q.upload(items);
  const Guarded<U32> y(q, 2 * items.size());
  up::merge(q, x, x, y.buffer(), kHighBits);
  EXPECT_TRUE(y.holds(reference::merge(items, items, kHighBits)));
}

DEVICE_TEST(Merge, FromViewsOfTwoKindsToASink) {
  constexpr std::size_t kFirst = 40'001;
  constexpr std::size_t kSecond = 30'002;
  constexpr std::size_t kCount = kFirst + kSecond;
  const auto items =
      tabulate(kCount, [](std::size_t i) { return static_cast<U32>(i < kFirst ? i / 3 : (i - kFirst) / 2); });
  const Sizes sources = merged_sources(kCount, kFirst, order_of(items));

  const auto backwards = Guarded<U32>::copy_of(q, reversed(std::vector(items.data(), items.data() + kFirst)), 1);
  const auto a = up::zip(up::reverse(backwards.buffer()), up::iota<U32>(kFirst));
  const auto b = up::transform(up::iota<U32>(kSecond), [](auto i) { return std::tuple(i / 2U, i + U32{kFirst}); });
  const Guarded<U64> y(q, kCount, 1);
  const auto visits = Guarded<U32>::copy_of(q, std::vector<U32>(kCount));
  const auto visit = up::sink([&](auto i, auto source) { up::atomic_add(visits.buffer(), i, source + 1U); });
  up::merge(q, a, b, up::zip(up::reverse(y.buffer()), visit), [](auto v, auto /*source*/) { return v; });
  EXPECT_TRUE(y.holds(reversed(tabulate(kCount, [&](std::size_t i) { return U64{items[sources[i]]}; }))));
  EXPECT_TRUE(visits.holds(tabulate(kCount, [&](std::size_t i) { return static_cast<U32>(sources[i] + 1); })));
}

}  // namespace
}  // namespace conformance
