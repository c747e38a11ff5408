// copy_if with an input of flags.

#include <array>
#include <cmath>
#include <vector>

#include "support/items.hpp"

namespace conformance {
namespace {

template <class T, class Flag>
std::vector<T> flagged(const std::vector<T>& items, const std::vector<Flag>& flags) {
  std::vector<T> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (flags[i] != 0) kept.push_back(items[i]);
  }
  return kept;
}

DEVICE_TEST(Flags, KeepTheirItems) {
  for (const std::size_t count : {std::size_t{0}, std::size_t{1}, kManyTiles}) {
    const auto items = random_items<I32>(count);
    const auto flags = random_items<U8>(count, 2, Data::whole);
    const auto want = flagged(items, flags);
    const Guarded<I32> out(q, count);
    EXPECT_EQ(up::copy_if(q, q.upload(items), q.upload(flags), out.buffer()).get(), want.size());
    EXPECT_TRUE(out.holds(with_room(want, count)));
  }
}

DEVICE_TEST(Flags, HoldUnlessTheyAreZero) {
  const Guarded<I32> out(q, 3);
  const auto items = up::iota<I32>(5);
  up::copy_if(q, items, q.upload<float>({0.25F, -0.0F, std::nanf(""), 0, -1}), out.buffer());
  EXPECT_TRUE(out.holds({0, 2, 4}));
  up::copy_if(q, items, up::reverse(q.upload<I64>({0, 256, I64{1} << 32, -1, 0})), out.buffer());
  EXPECT_TRUE(out.holds({1, 2, 3}));
  EXPECT_EQ(up::copy_if(q, items, items > 3, up::discard).get(), 1);
}

DEVICE_TEST(Flags, OrTheItemsMayBeTheOutput) {
  const auto items = random_items<I32>(kManyTiles);
  const auto flags = random_items<I32>(kManyTiles, 2, Data::whole);
  const auto want = flagged(items, flags);
  for (const bool is_over_flags : {false, true}) {
    const auto x = q.upload(items);
    const auto f = q.upload(flags);
    const auto& out = is_over_flags ? f : x;
    ASSERT_EQ(up::copy_if(q, x, f, out).get(), want.size());
    EXPECT_TRUE(same(q.download(out.slice(0, want.size())), want));
  }
}

DEVICE_TEST(Flags, GoWithItemsThatAreReadAgain) {
  using Wide = std::array<U64, 33>;
  const auto items = tabulate(1000, [](std::size_t i) { return Wide{i, 2 * i}; });
  const auto flags = random_items<U8>(1000, 2, Data::whole);
  const auto want = flagged(items, flags);
  const auto out = q.allocate<Wide>(want.size());
  up::copy_if(q, q.upload(items), q.upload(flags), out);
  EXPECT_EQ(q.download(out), want);
}

DEVICE_TEST(Flags, AreChecked) {
  const Guarded<I32> guarded(q, 10);
  const auto& out = guarded.buffer();
  const auto x = q.upload(std::vector(10, 1));
  const auto is_refused = [&](const char* word, const auto& in, const auto& flags, const auto& to) {
    return fails_with(up::Errc::invalid_argument, {"copy_if", word}, [&] { up::copy_if(q, in, flags, to); });
  };
  EXPECT_TRUE(is_refused("sizes differ", x, x.slice(0, 9), out));
  EXPECT_TRUE(is_refused("sizes differ", x.slice(0, 9), x, out));
  EXPECT_TRUE(is_refused("sizes differ", x.slice(0, 0), x, out));
  EXPECT_TRUE(is_refused("overlaps", x.slice(0, 9), out.slice(0, 9), out.slice(1, 9)));
  EXPECT_TRUE(guarded.is_untouched());
  up::copy_if(q, x, x, out.slice(0, 9));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"copy_if"}, [&] { q.finish(); }));
}

}  // namespace
}  // namespace conformance
