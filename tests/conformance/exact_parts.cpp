// `exact_sum` of an array in parts: with a Carry, and in shards.

#include <cmath>
#include <span>
#include <tuple>
#include <vector>

#include "support/cuts.hpp"
#include "support/folds.hpp"
#include "support/hard_sums.hpp"
#include "support/true_sum.hpp"

namespace conformance {
namespace {

template <class T>
void check_parts(const up::Queue& q) {
  const std::vector queues = {q, up::Queue(up::Device("cpu")), q};
  std::size_t seed = 0;
  for (const Lists<T>& lists : {edge_sums<T>(), long_sums<T>(), carrying_sums<T>(300)}) {
    for (const std::vector<T>& items : lists) {
      const up::Carry<T> carry;
      std::vector<up::Buffer<T>> shards;
      for (const auto [first, count] : random_stretches(items.size(), queues.size(), ++seed)) {
        const up::Queue& on = queues[shards.size()];
        shards.push_back(on.upload(std::span(items).subspan(first, count)));
        const std::vector<T> so_far(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(first + count));
        ASSERT_TRUE(same_value(up::reduce(on, shards.back(), up::exact_sum, carry).get(), true_sum(so_far))) << seed;
      }
      EXPECT_EQ(carry.size(), items.size());
      ASSERT_TRUE(same_value(up::sharded::reduce(queues, shards, up::exact_sum).get(), true_sum(items))) << seed;
    }
  }
}

DEVICE_TEST(ExactParts, OfFloats) { check_parts<float>(q); }

DEVICE_TEST(ExactParts, OfDoubles) {
  NEEDS_DOUBLE(q);
  check_parts<double>(q);
}

// Longer chunks have narrower limbs.
DEVICE_TEST(ExactParts, OfEveryLength) {
  NEEDS_DOUBLE(q);
  const up::Carry<double> carry;
  const double item = -std::nextafter(0x1p70, 0.0);
  for (std::size_t count = 1; count < (is_cpu(q) || q.device().info().is_gpu ? 1U << 25 : 1U << 22); count *= 2) {
    const double total = up::reduce(q, up::repeat(item, count), up::exact_sum, carry).get();
    ASSERT_TRUE(same_value(total, true_sum<double>({item}, carry.size()))) << count;
  }
}

DEVICE_TEST(ExactParts, TakeAnInitOnceAndIntegerFields) {
  const auto x = q.upload<float>({0x1p100F, 1});
  const auto pairs = up::zip(x, up::cast<I32>(x > 0));
  const std::tuple<float, I32> init(-0x1p101F, -7);
  const up::Carry carry(init);
  up::reduce(q, pairs, up::discard, up::exact_sum, carry);
  EXPECT_EQ(up::reduce(q, pairs, up::exact_sum, carry).get(), std::tuple(2.0F, -3));
  EXPECT_EQ(up::sharded::reduce({q, q}, std::vector{pairs, pairs}, up::exact_sum, init).get(), std::tuple(2.0F, -3));
  EXPECT_EQ(up::sharded::reduce({q}, std::vector{x}, up::exact_sum, -0x1p100F).get(), 1);
}

DEVICE_TEST(ExactParts, AreAnotherOperatorThanPlus) {
  const auto x = q.upload<float>({1, 2});
  const up::Carry<float> carry;
  up::reduce(q, x, up::discard, up::exact_sum, carry);
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"another operator"},
                         [&] { up::inclusive_scan(q, x, x, up::plus, carry); }));
  EXPECT_EQ(up::reduce(q, x, up::exact_sum, carry).get(), 6);
}

DEVICE_TEST(ExactParts, AreSpoiltByAnEarlierBadRead) {
  const auto x = q.upload<float>({1, 2});
  const up::Carry<float> carry;
  up::reduce(q, up::transform(up::iota(3), [&](auto i) { return x[i]; }), up::discard, up::exact_sum, carry);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"reduce"}, [&] { q.finish(); }));
  const auto total = up::reduce(q, x, up::exact_sum, carry);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"reduce"}, [&] { std::ignore = total.get(); }));
}

}  // namespace
}  // namespace conformance
