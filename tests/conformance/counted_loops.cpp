// A loop over `buffer[i]` may be checked once for all its turns, and a struct's members read by one access.

#include <array>
#include <numeric>
#include <tuple>

#include "support/items.hpp"

namespace conformance {
namespace {

DEVICE_TEST(CountedLoops, StillCheckTheirIndices) {
  const auto x = q.upload<I32>({1, 2, 4, 8, 16});
  const auto shorter = q.upload<I32>({1, 1, 1});
  const auto sum = [&](I32 start, I32 stop, I32 step, I32 guarded_stop = 0) {
    const auto sums = up::transform(up::repeat(start, 1), [&](auto first) {
      const auto add = [&](auto i, auto total) {
        return std::tuple(i + step, total + x[i] + up::select(i < guarded_stop, shorter[i], 0));
      };
      return std::get<1>(up::loop(std::tuple(first, 0), [&](auto i, auto) { return i < stop; }, add));
    });
    const auto y = q.allocate<I32>(1);
    up::map(q, sums, y);
    return q.download(y)[0];
  };
  EXPECT_EQ(sum(0, 3, 1, 3), 10);
  EXPECT_EQ(sum(1, 5, 1, 3), 32);
  EXPECT_EQ(sum(0, 3, 2), 5);
  EXPECT_EQ(sum(2, -1, 1), 0);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"index 5,"}, [&] { sum(0, 6, 1); }));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"index -1,"}, [&] { sum(-1, 3, 1); }));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"index 3,"}, [&] { sum(0, 4, 1, 4); }));
}

DEVICE_TEST(CountedLoops, MoveWholeStructs) {
  using Item = std::array<U16, 12>;
  std::vector<Item> items(100);
  for (U16 first = 0; Item& item : items) std::iota(item.begin(), item.end(), first += 12);
  const auto all = q.upload(items);
  // The second slice is not aligned.
  for (const std::size_t offset : {std::size_t{0}, std::size_t{1}}) {
    const auto x = all.slice(offset, 90);
    const auto y = q.upload(std::vector<Item>(100));
    const auto copy = [&](U32 length) {
      up::for_each(q, up::iota<U32>(10) * length, [&](auto first) {
        const auto stop = first + length;
        up::loop(first, [&](auto i) { return i < stop; }, [&](auto i) { return up::store(y, i, x[i]), i + 1; });
      });
    };
    copy(9);
    EXPECT_TRUE(q.download(y) == tabulate(100, [&](std::size_t i) { return i < 90 ? items[offset + i] : Item{}; }));
    copy(10);
    EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"read at index 9", "size 90"}, [&] { q.finish(); }));
  }
}

}  // namespace
}  // namespace conformance
