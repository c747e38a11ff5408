// Reads and stores at indices that follow the item's own. The CPU's native code turns those into streams wherever it
// can tell that they rise by one, so each test has places where they stop doing so.

#include <algorithm>
#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

constexpr std::size_t kCount = 20'011;

struct Line {
  up::Queue q;
  std::vector<U32> items = random_items<U32>(kCount);
  up::Buffer<U32> x = q.upload(items);

  [[nodiscard]] U32 at_or(U64 index, U32 fallback) const { return index < items.size() ? items[index] : fallback; }
};

DEVICE_TEST(Stencils, FallBackBeyondEitherEnd) {
  const Line line{q};
  for (const std::size_t reach : Sizes{0, 1, 63, 4096, kCount - 1, kCount + 5}) {
    const Guarded<U32> y(q, kCount + 100);
    up::map(q, up::iota(kCount + 100), y.buffer(),
            [&](auto i) { return line.x.at_or(i - reach, 5) * 3 + line.x.at_or(i + reach, up::cast<U32>(i)); });
    EXPECT_TRUE(y.holds(tabulate(kCount + 100, [&](std::size_t i) {
      return line.at_or(i - reach, 5) * 3 + line.at_or(i + reach, static_cast<U32>(i));
    }))) << reach;
  }
}

DEVICE_TEST(Stencils, WithIndicesThatWrapOrAreClamped) {
  const Line line{q};
  // The sum wraps, in turn, as 16 bits, and as 32 with a sign and without.
  for (const U32 shift : {0U, 60'000U, 0x7FFF'F000U, 0xFFFF'F000U}) {
    const Guarded<U32> y(q, kCount);
    up::map(q, up::iota<U32>(kCount), y.buffer(), [&](auto i) {
      const auto moved = up::cast<I32>(i + shift);
      return line.x.at_or(up::cast<U16>(moved), 1) + line.x.at_or(i + shift, 2) * 3 +
             line.x[up::min(up::max(moved, 7), 9000)] * 5 + line.x.at_or(up::abs(moved), 3) * 7 +
             line.x[up::select(i == 0, U32{kCount - 1}, i - 1)] * 9 + up::select(moved <= -100, 1U, 0U);
    });
    EXPECT_TRUE(y.holds(tabulate(kCount, [&](std::size_t i) {
      const U32 sum = static_cast<U32>(i) + shift;
      const auto moved = static_cast<I32>(sum);
      const auto magnitude = static_cast<I32>(moved < 0 ? 0 - sum : sum);
      return line.at_or(sum & 0xFFFF, 1) + line.at_or(sum, 2) * 3 +
             line.items[static_cast<U32>(std::clamp(moved, 7, 9000))] * 5 +
             line.at_or(static_cast<U64>(magnitude), 3) * 7 + line.items[(i + kCount - 1) % kCount] * 9 +
             (moved <= -100 ? 1U : 0U);
    }))) << shift;
  }
}

DEVICE_TEST(Stencils, OfAGridOfAnyWidth) {
  const Line line{q};
  for (const I32 width : {1, 2, 7, 64, 100, 1000, 4097, -100, 0}) {
    // The first rows have negative numbers.
    const auto kernel = [&](auto i, auto row, auto column, auto at, auto select) {
      return at((row - 1) * width + column + 300) + select(column > 0, at(i + 299), 0U) * 3 +
             select(column + 1 == width, 11U, at(i + 301)) * 5 + at(row) * 7 + at(column) * 9;
    };
    const Guarded<U32> y(q, kCount);
    up::map(q, up::iota<I32>(kCount) - 300, y.buffer(), [&](auto i) {
      return kernel(
          i, i / width, i % width, [&](auto index) { return line.x.at_or(index, 0); },
          [](auto c, auto a, auto b) { return up::select(c, a, b); });
    });
    EXPECT_TRUE(y.holds(tabulate(kCount, [&](std::size_t position) {
      const I32 i = static_cast<I32>(position) - 300;
      return kernel(
          i, width == 0 ? 0 : i / width, width == 0 ? 0 : i % width,
          [&](I32 index) { return line.at_or(static_cast<U64>(index), 0); },
          [](bool c, U32 a, U32 b) { return c ? a : b; });
    }))) << width;
  }
}

DEVICE_TEST(Stencils, WithShiftsMasksAndADivisorOnTheDevice) {
  const Line line{q};
  for (const std::size_t number : Sizes{0, 5, 255, 1000, 1023}) {
    const auto divisor = up::evaluate(q, number);
    const Guarded<U32> y(q, kCount);
    up::map(q, up::iota(kCount), y.buffer(), [&](auto i) {
      return line.x[i >> (number + 9)] + line.x[i & number] * 3 + line.x[i / divisor] * 5 + line.x[i % divisor] * 7;
    });
    EXPECT_TRUE(y.holds(tabulate(kCount, [&](std::size_t i) {
      const auto& x = line.items;
      return x[i >> (number + 9) % 64] + x[i & number] * 3 + x[number == 0 ? 0 : i / number] * 5 +
             x[number == 0 ? 0 : i % number] * 7;
    }))) << number;
  }
}

DEVICE_TEST(Stencils, BackwardsInPlaceBesideNarrowerItems) {
  const auto wide = random_items<U32>(kCount);
  const auto narrow = random_items<U8>(kCount, 1);
  const auto x = Guarded<U32>::copy_of(q, wide);
  const auto y = Guarded<U8>::copy_of(q, narrow);
  const Guarded<U16> z(q, kCount);
  const auto both = up::reverse(up::zip(x.buffer(), y.buffer()));
  up::map(q, both, up::zip(up::reverse(x.buffer()), up::reverse(y.buffer()), z.buffer()),
          [](auto a, auto b) { return std::tuple(a * 3 + b, a, b); });
  EXPECT_TRUE(x.holds(tabulate(kCount, [&](std::size_t i) { return wide[i] * 3 + narrow[i]; })));
  EXPECT_TRUE(y.holds(tabulate(kCount, [&](std::size_t i) { return static_cast<U8>(wide[i]); })));
  EXPECT_TRUE(z.holds(tabulate(kCount, [&](std::size_t i) { return U16{narrow[kCount - 1 - i]}; })));
}

DEVICE_TEST(Stencils, StoreOnlyWhereTheyShould) {
  const Line line{q};
  const auto y = Guarded<U32>::copy_of(q, line.items);
  up::for_each(q, kCount + 50, [&](auto i) {
    up::cond(i >= 10 && i + 40 < kCount, [&] { up::store(y.buffer(), i + 3, y.buffer()[i + 3] + line.x[i - 10]); });
  });
  EXPECT_TRUE(y.holds(tabulate(
      kCount, [&](std::size_t i) { return line.items[i] + (i >= 13 && i + 37 < kCount ? line.items[i - 13] : 0); })));
}

DEVICE_TEST(Stencils, ReportTheOneIndexThatIsOutOfRange) {
  const Line line{q};
  const Guarded<U32> y(q, kCount);
  const auto run = [&](std::size_t read, std::size_t guarded, std::size_t stored) {
    up::for_each(q, kCount - 1, [&](auto i) {
      up::store(y.buffer(), i + stored, line.x[i + read] + up::select(i + guarded < kCount, line.x[i + 9], 0U));
    });
    q.finish();
  };
  const std::vector<std::string> words = {"index " + std::to_string(kCount) + ","};
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, words, [&] { run(2, 9, 1); }));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, words, [&] { run(1, 8, 1); }));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, words, [&] { run(1, 9, 2); }));
  run(1, 9, 1);
  auto want = Guarded<U32>::sentinels(kCount);
  for (std::size_t i = 1; i < kCount; ++i) want[i] = line.items[i] + line.at_or(i + 8, 0);
  EXPECT_TRUE(y.holds(want));
}

}  // namespace
}  // namespace conformance
