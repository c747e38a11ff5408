// Reads and writes that are many and short, or long, which a GPU takes in ways of their own.

#include <algorithm>
#include <span>
#include <thread>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

testing::AssertionResult reads_every_short_slice(const up::Queue& q, U32 seed) {
  auto items = random_items<U16>(700, seed);
  const auto x = q.upload(items);
  for (std::size_t round = 0; round < 1200; ++round) {
    up::map(q, x + 1, x);
    for (U16& item : items) ++item;
    const auto part = std::span(items).subspan(round % 5, round % 601);
    if (auto result = same(q.download(x.slice(round % 5, part.size())), {part.begin(), part.end()}); !result)
      return result << " in round " << round;
  }
  return testing::AssertionSuccess();
}

DEVICE_TEST(Transfers, ShortReadsSeeTheLatestWork) {
  const std::jthread other([&] { EXPECT_TRUE(reads_every_short_slice(up::Queue(q.device()), 1)); });
  EXPECT_TRUE(reads_every_short_slice(q, 2));
}

DEVICE_TEST(Transfers, AShortReadWaitsForLongWorkAndThrowsItsError) {
  const auto x = q.upload<U32>({7});
  for (int round = 0; round < 300; ++round) ASSERT_TRUE(same(q.download(x), {7}));
  const std::size_t count = q.device().info().is_gpu ? 1 << 28 : 1 << 16;
  EXPECT_EQ(up::reduce(q, up::iota(count)).get(), count * (count - 1) / 2);
  up::map(q, up::iota(1), q.allocate<U32>(1), [&](auto i) { return x[i + 1]; });
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"index 1"}, [&] { std::ignore = q.download(x); }));
}

DEVICE_TEST(Transfers, LongOnesStartAndEndAnywhere) {
  const std::size_t count = (q.device().info().is_gpu ? 70 << 20 : 3 << 20) + 12'345;
  const auto items = random_items<U8>(count + 3);
  const Guarded<U8> x(q, count, 1);
  for (std::size_t shift = 0; shift < 3; ++shift) {
    const auto part = std::span(items).subspan(shift, count);
    q.write(x.buffer(), part);
    up::map(q, ~x.buffer(), x.buffer());
    std::vector<U8> back(count + 2, 5);
    q.read(x.buffer(), std::span(back).subspan(1, count));
    EXPECT_TRUE(back.front() == 5 && back.back() == 5);
    ASSERT_TRUE(std::ranges::equal(std::span(back).subspan(1, count), part, [](U8 a, U8 b) { return a + b == 255; }));
  }
  EXPECT_TRUE(x.holds(tabulate(count, [&](std::size_t i) { return static_cast<U8>(~items[i + 2]); })));
}

}  // namespace
}  // namespace conformance
