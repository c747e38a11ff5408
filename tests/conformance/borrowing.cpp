// Buffers over host ranges.

#include <array>
#include <cstddef>
#include <cstring>
#include <numeric>
#include <span>
#include <upsweep/cpu.hpp>
#include <utility>
#include <vector>

#include "support/items.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Borrowing, GivesTheSameResultsEverywhere) {
  for (const std::size_t skipped : {std::size_t{0}, std::size_t{1}}) {
    auto items = random_items<U32>(kManyTiles);
    auto want = items;
    const auto part = std::span(items).subspan(skipped, kManyTiles - 2);
    std::partial_sum(part.begin(), part.end(), &want[skipped]);
    const auto x = q.borrow(part);
    if (is_cpu(q)) {
      EXPECT_EQ(up::cpu::native(x).data(), part.data());
    }
    up::inclusive_scan(q, x, x);
    q.read(x, part);
    EXPECT_TRUE(same(items, want));
  }
}

DEVICE_TEST(Borrowing, AWriteFromTheRangeBringsItsChanges) {
  std::array items{1, 2, 3};
  const auto x = q.borrow(items);
  items[1] = 10;
  q.write(x, items);
  EXPECT_EQ(up::reduce(q, x).get(), 14);
}

DEVICE_TEST(Borrowing, TransfersMayPartlyOverlap) {
  std::vector items{1, 2, 3, 4};
  const auto x = q.borrow(std::span(items).first(3));
  q.write(x, std::span(items).last(3));
  EXPECT_EQ(q.download(x), (std::vector{2, 3, 4}));
  q.read(x.slice(0, 2), std::span(items).subspan(1, 2));
  EXPECT_EQ(std::vector(items.begin() + 1, items.end()), (std::vector{2, 3, 4}));
}

DEVICE_TEST(Borrowing, AReadIntoTheRangeThrowsDelayedErrors) {
  std::array items{0, 9};
  const auto x = q.borrow(items);
  const auto table = q.upload<int>({5});
  up::map(q, x, x, [&](auto i) { return table[i]; });
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"map"}, [&] { q.read(x, items); }));
}

DEVICE_TEST(Borrowing, ConstItemsAreOnlyRead) {
  std::vector items{1, 2, 3};
  const auto other = q.upload(items);
  {
    const up::Buffer<int> x = q.borrow(std::as_const(items));
    const auto is_refused = [](const auto& call) { return fails_with(up::Errc::invalid_argument, {"const"}, call); };
    EXPECT_TRUE(is_refused([&] { up::fill(q, x.slice(1, 1), 0); }));
    EXPECT_TRUE(is_refused([&] { up::for_each(q, 1, [&](auto i) { up::store(x, i, 0); }); }));
    EXPECT_TRUE(is_refused([&] { up::copy(q, other, x); }));
    EXPECT_TRUE(is_refused([&] { q.write(x, items); }));
    EXPECT_EQ(up::reduce(q, x).get(), 6);
  }
  // Its memory may be used again, for writing too.
  EXPECT_EQ(q.download(q.upload(items)), items);
}

DEVICE_TEST(Borrowing, TheRangeMayGoAfterTheLastCall) {
  const Guarded<U32> out(q, kManyTiles);
  up::Buffer<U32> x;
  {
    std::vector<U32> items(kManyTiles, 1);
    x = q.borrow(items);
    up::exclusive_scan(q, x, out.buffer());
    items.assign(kManyTiles, 7);
  }
  EXPECT_TRUE(out.holds(tabulate(kManyTiles, [](std::size_t i) { return static_cast<U32>(i); })));
}

DEVICE_TEST(Borrowing, OverlapIsSeenBetweenBorrows) {
  SKIP_UNLESS(is_cpu(q), "other devices have copies, which do not overlap");
  std::vector items{1, 2, 3};
  const std::span all(items);
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"overlaps"},
                         [&] { up::inclusive_scan(q, q.borrow(all.first(2)), q.borrow(all.last(2))); }));
  up::inclusive_scan(q, q.borrow(std::as_const(items)), q.borrow(items));
  EXPECT_EQ(items, (std::vector{1, 3, 6}));
}

DEVICE_TEST(Borrowing, EmptyRangesAndBools) {
  std::vector<float> none;
  const auto x = q.borrow(none);
  EXPECT_EQ(up::reduce(q, x, up::plus, 7).get(), 7);
  q.write(x, none);
  q.read(x, none);

  std::array flags{true, false, true};
  const auto f = q.borrow(flags);
  up::map(q, !f, f);
  q.read(f, flags);
  EXPECT_EQ(flags, (std::array{false, true, false}));
}

DEVICE_TEST(Borrowing, MisalignedItemsAreCopied) {
  alignas(I32) std::array<std::byte, 1 + 2 * sizeof(I32)> bytes{};
  std::array<I32, 2> items{3, 4};
  std::memcpy(&bytes[1], items.data(), sizeof items);
  const std::span range(reinterpret_cast<I32*>(&bytes[1]), 2);
  const auto x = q.borrow(range);
  up::inclusive_scan(q, x, x);
  q.read(x, range);
  std::memcpy(items.data(), &bytes[1], sizeof items);
  EXPECT_EQ(items, (std::array{3, 7}));
}

}  // namespace
}  // namespace conformance
