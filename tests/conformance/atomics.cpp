// The atomics beside addition, and the masks of them all.

#include <algorithm>
#include <limits>
#include <vector>

#include "support/items.hpp"

namespace conformance {
namespace {

template <class T>
void expect_updates(const up::Queue& q) {
  constexpr std::size_t kCells = 5000;
  const auto items = random_items<T>(40'000);
  using Limits = std::numeric_limits<T>;
  std::array want = {std::vector<T>(kCells, Limits::max()), std::vector<T>(kCells, Limits::min()),
                     std::vector<T>(kCells, 0), std::vector<T>(kCells, ~T{0})};
  const auto got = tabulate(4, [&](std::size_t k) { return q.upload(want[k]); });
  try {
    up::for_each(q, up::zip(q.upload(items), up::iota(items.size()) % kCells), [&](auto item, auto cell) {
      up::atomic_min(got[0], cell, item);
      up::atomic_max(got[1], cell, item);
      up::atomic_or(got[2], cell, item, item % 3 == 0);
      up::atomic_and(got[3], cell, item, item % 3 == 0);
    });
  } catch (const up::Error& error) {
    if (sizeof(T) == 4 || error.code() != up::Errc::unsupported) throw;
    GTEST_SKIP() << "the device has no 64-bit atomics";
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::size_t cell = i % kCells;
    want[0][cell] = std::min(want[0][cell], items[i]);
    want[1][cell] = std::max(want[1][cell], items[i]);
    if (items[i] % 3 == 0) want[2][cell] |= items[i], want[3][cell] &= items[i];
  }
  for (std::size_t k = 0; k < 4; ++k) EXPECT_TRUE(same(q.download(got[k]), want[k])) << k;
}

DEVICE_TEST(Atomics, Of32Bits) {
  expect_updates<I32>(q);
  expect_updates<U32>(q);
}

DEVICE_TEST(Atomics, Of64Bits) {
  expect_updates<I64>(q);
  expect_updates<U64>(q);
}

DEVICE_TEST(Atomics, LetJustOneItemClaimAPlace) {
  constexpr std::size_t kPlaces = 100;
  const auto owners = q.upload(std::vector<I32>(kPlaces, -1));
  const auto marks = q.upload(std::vector<U32>(kPlaces, 0));
  const auto won = q.allocate<bool>(kManyTiles);
  const auto marked = q.allocate<bool>(kManyTiles);
  up::map(q, up::iota<I32>(kManyTiles), up::zip(won, marked), [&](auto i) {
    return std::tuple(up::atomic_compare_exchange(owners, i % kPlaces, -1, i, i >= 1000) == -1,
                      up::atomic_or(marks, i % kPlaces, 1) == 0);
  });
  EXPECT_EQ(up::reduce(q, won).get(), kPlaces);
  EXPECT_EQ(up::reduce(q, marked).get(), kPlaces);
  const auto is_winner = [&](auto owner, auto place) {
    return won[owner] && owner % kPlaces == place && owner >= 1000;
  };
  EXPECT_TRUE(up::reduce(q, up::transform(up::zip(owners, up::iota(kPlaces)), is_winner), up::logical_and).get());
}

DEVICE_TEST(Atomics, CheckOnlyTheIndicesThatTheirMasksLetThrough) {
  const auto cells = Guarded<U32>::copy_of(q, {10, 20});
  const Guarded<U32> held(q, 4);
  up::map(q, up::iota<U32>(4), held.buffer(), [&](auto i) { return up::atomic_add(cells.buffer(), i, 1, i < 2); });
  EXPECT_TRUE(held.holds({10, 20, 0, 0}));
  up::for_each(q, 3, [&](auto i) { up::atomic_max(cells.buffer(), i, 15); });
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"index 2"}, [&] { q.finish(); }));
  EXPECT_TRUE(cells.holds({15, 21}));
  const auto pure = up::transform(up::iota(2), [&](auto i) { return up::atomic_min(cells.buffer(), i, 0); });
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"atomic_min", "pure"}, [&] { (void)up::reduce(q, pure); }));
}

}  // namespace
}  // namespace conformance
