// A reduce or scan that continues across calls.

#include <algorithm>
#include <functional>
#include <span>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "support/cuts.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

struct Reading {
  up::half level;
  I32 count;
};
UPSWEEP_STRUCT(Reading, level, count);

DEVICE_TEST(Carries, GiveTheBitsOfOneCallWhereverTheCuts) {
  for (const std::size_t size : {1U, 2U, 7U, 33U, 64U, 1000U, 150'001U}) {
    const auto items = random_items<U32>(size);
    const auto want = reference::inclusive_scan(items, kMix);
    for (std::size_t seed = 0; seed < 6; ++seed) {
      const auto x = Guarded<U32>::copy_of(q, items);
      const up::Carry<U32> carry;
      for (const auto [first, count] : random_stretches(size, seed + 2, seed)) {
        up::inclusive_scan(q, x.buffer().slice(first, count), x.buffer().slice(first, count), kMix, carry);
      }
      ASSERT_TRUE(x.holds(want)) << size << " items, seed " << seed;
      EXPECT_EQ(carry.size(), size);
    }
  }
}

DEVICE_TEST(Carries, MixEveryFormFromAnInit) {
  const auto items = random_items<U32>(kManyTiles);
  const auto want = prefixes<U32>(7, reference::inclusive_scan(items, kMix, 7U));
  const auto x = q.upload(items);
  for (std::size_t seed = 0; seed < 4; ++seed) {
    const up::Carry<U32> carry(7);
    std::size_t turn = seed;
    for (const auto [first, count] : random_stretches(items.size(), 12, seed)) {
      const Case call{all_forms()[turn++ % 4], count};
      const Guarded<U32> out(q, call.outputs());
      fold(q, call.form, x.slice(first, count), out.buffer(), kMix, carry);
      ASSERT_TRUE(out.holds_part_of(want, first + call.first_prefix())) << call.describe() << " from " << first;
    }
  }
}

DEVICE_TEST(Carries, NeverAddAnIdentity) {
  NEEDS_EXACT(q);
  const up::Carry<float> carry;
  const auto out = q.allocate<float>(3);
  EXPECT_TRUE(same_value(up::reduce(q, up::Buffer<float>(), up::plus, carry).get(), 0.0F));
  up::exclusive_scan(q, q.upload({-0.0F, -0.0F, -0.0F}), out, up::plus, carry);
  EXPECT_TRUE(same(q.download(out), {0.0F, -0.0F, -0.0F}));
  EXPECT_TRUE(same_value(up::reduce(q, up::Buffer<float>(), up::plus, carry).get(), -0.0F));
}

// Indices, like `reverse`, belong to the call and not to the whole array.
DEVICE_TEST(Carries, FuseViewsAndTuples) {
  using Pair = std::tuple<U8, U64>;
  const auto op = [](auto a, auto b) {
    return std::tuple(std::get<0>(a) + std::get<0>(b), std::get<1>(a) * 3U + std::get<1>(b));
  };
  const auto bytes = random_items<U8>(5000);
  const auto stretches = random_stretches(bytes.size(), 5, 3);
  const auto x = q.upload(bytes);
  const auto y = q.allocate<U64>(bytes.size());
  const auto calls = q.upload(std::vector<U32>(bytes.size()));
  const up::Carry<Pair> carry;
  std::vector<Pair> items;
  for (const Stretch s : stretches) {
    for (std::size_t i = 0; i < s.count; ++i) items.emplace_back(bytes[s.first + s.count - 1 - i], i);
    const auto count_call = up::sink([&](auto i, auto /*value*/) { up::atomic_add(calls, carry.size() + i, 1U); });
    up::inclusive_scan(q, up::zip(up::reverse(x.slice(s.first, s.count)), up::iota<U64>(s.count)),
                       up::zip(count_call, up::reverse(y.slice(s.first, s.count))), op, carry);
  }
  auto want = column<1>(reference::inclusive_scan(items, op));
  for (const Stretch s : stretches) std::ranges::reverse(std::span(want).subspan(s.first, s.count));
  EXPECT_TRUE(same(q.download(y), want));
  EXPECT_TRUE(same(q.download(calls), std::vector<U32>(bytes.size(), 1)));
}

DEVICE_TEST(Carries, HoldStructsWithShortFloats) {
  const auto x = q.upload(std::vector<Reading>(5, {up::half(0.5F), 2}));
  const up::Carry<Reading> carry({up::half(3.0F), 1});
  std::ignore = up::reduce(q, x.slice(0, 3), up::plus, carry);
  const Reading total = up::reduce(q, x, up::plus, carry).get();
  EXPECT_EQ(static_cast<float>(total.level), 7.0F);
  EXPECT_EQ(total.count, 17);
}

DEVICE_TEST(Carries, MoveBetweenQueuesAndDevices) {
  const std::vector queues = {q, up::Queue(q.device()), up::Queue(up::Device("cpu"))};
  const auto items = random_items<U32>(kManyTiles);
  const auto want = prefixes<U32>(7, reference::inclusive_scan(items, kMix, 7U));
  const up::Carry<U32> carry(7);
  std::size_t turn = 0;
  for (const auto [first, count] : random_stretches(items.size(), 8, 1)) {
    const up::Queue& next = queues[turn++ % queues.size()];
    const auto total = up::reduce(next, next.upload(std::span(items).subspan(first, count)), kMix, carry);
    EXPECT_EQ(total.get(), want[first + count]);
  }
}

DEVICE_TEST(Carries, OutliveARefusedCall) {
  const auto items = random_items<U32>(100);
  const auto x = Guarded<U32>::copy_of(q, items);
  const auto part = [&](std::size_t first, std::size_t count) { return x.buffer().slice(first, count); };
  const up::Carry<U32> carry;
  const auto refused = [&](const char* words, const std::function<void()>& call) {
    return fails_with(up::Errc::invalid_argument, {words}, call);
  };
  std::ignore = up::reduce(q, part(0, 37), kMix, carry);

  EXPECT_TRUE(refused("sizes differ", [&] { up::inclusive_scan(q, part(0, 9), part(50, 10), kMix, carry); }));
  EXPECT_TRUE(refused("overlaps", [&] { up::inclusive_scan(q, part(0, 40), part(39, 40), kMix, carry); }));
  EXPECT_TRUE(refused("another operator", [&] { up::inclusive_scan(q, part(0, 9), part(0, 9), up::plus, carry); }));
  EXPECT_TRUE(refused("no known identity", [&] { up::exclusive_scan(q, part(0, 9), part(0, 9), kMix, carry); }));
  int traces = 0;
  const auto gives_up =
      up::transform(part(37, 63), [&](auto v) { return ++traces < 3 ? v : throw std::range_error("no"); });
  EXPECT_THROW(up::inclusive_scan(q, gives_up, part(37, 63), kMix, carry), std::range_error);

  EXPECT_TRUE(x.holds(items));
  EXPECT_EQ(up::reduce(q, part(37, 63), kMix, carry).get(), reference::reduce(items, kMix));
}

}  // namespace
}  // namespace conformance
