// Bit counts and casts, constants, and division by a number that the host knows.

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>
#include <type_traits>

#include "support/arithmetic.hpp"

namespace conformance {
namespace {

/// The edge values, then others of every magnitude.
template <class T>
std::vector<T> of_every_width(std::size_t count) {
  std::vector<T> items = random_items<T>(count);
  for (std::size_t i = 0; i < count; ++i) items[i] = static_cast<T>(items[i] >> i % (8 * sizeof(T)));
  std::ranges::copy(edge_values<T>(), items.begin());
  return items;
}

template <class T>
void check_counts(const up::Queue& q) {
  const auto items = of_every_width<T>(1001);
  const auto bits = [&](std::size_t i) { return static_cast<std::make_unsigned_t<T>>(items[i]); };
  const auto x = q.upload(items);
  const Guarded<I32> y(q, items.size());
  const auto counts = [](const auto& v) {
    return 10'000 * up::countr_zero(v) + 100 * up::popcount(v) + up::countl_zero(v);
  };
  up::map(q, counts(x), y.buffer());
  const auto want = tabulate(items.size(), [&](std::size_t i) {
    return 10'000 * std::countr_zero(bits(i)) + 100 * std::popcount(bits(i)) + std::countl_zero(bits(i));
  });
  EXPECT_TRUE(y.holds(want));
  EXPECT_TRUE(same(tabulate(items.size(), [&](std::size_t i) { return counts(items[i]); }), want));
}

DEVICE_TEST(Bits, CountsAreOfTheOperandsOwnWidth) {
  check_counts<I8>(q);
  check_counts<U16>(q);
  check_counts<I32>(q);
  check_counts<U64>(q);
}

template <class Real, class Bits>
void check_bit_casts(const up::Queue& q) {
  const auto items = random_items<Real>(1001);
  const Guarded<Bits> bits(q, items.size());
  const Guarded<Real> next(q, items.size());
  up::map(q, q.upload(items), up::zip(bits.buffer(), next.buffer()),
          [](auto v) { return std::tuple(up::bit_cast<Bits>(v), up::bit_cast<Real>(up::bit_cast<Bits>(v) + 1)); });
  const auto want = tabulate(items.size(), [&](std::size_t i) { return std::bit_cast<Bits>(items[i]); });
  EXPECT_TRUE(bits.holds(want));
  EXPECT_TRUE(next.holds(tabulate(items.size(), [&](std::size_t i) { return std::bit_cast<Real>(want[i] + 1); })));
}

DEVICE_TEST(Bits, BitCastOfFloat) { check_bit_casts<float, I32>(q); }

DEVICE_TEST(Bits, BitCastOfDouble) {
  NEEDS_DOUBLE(q);
  check_bit_casts<double, U64>(q);
}

DEVICE_TEST(Bits, AConstantMixesAsAHostNumberDoes) {
  const auto items = random_items<I32>(1001);
  const Guarded<I32> y(q, items.size());
  up::map(q, q.upload(items), y.buffer(), [](auto v) {
    static_assert(std::is_same_v<decltype(up::cast<float>(v) * up::constant<0.5>), up::Value<float>>);
    return v / up::constant<-7> + v % up::constant<10>;
  });
  EXPECT_TRUE(y.holds(tabulate(items.size(), [&](std::size_t i) { return items[i] / -7 + items[i] % 10; })));
}

template <class T>
void check_division(const up::Queue& q) {
  const auto items = of_every_width<T>(517);
  const auto x = q.upload(items);
  const Guarded<T> quotients(q, items.size());
  const Guarded<T> remainders(q, items.size());
  const std::size_t kernels = q.device().statistics().kernels;
  for (const T d : of_every_width<T>(200)) {
    up::map(q, up::zip(x / d, x % d), up::zip(quotients.buffer(), remainders.buffer()));
    const bool negates = std::is_signed_v<T> && d == static_cast<T>(-1);
    const auto quotient = [&](std::size_t i) -> T {
      if (negates) return static_cast<T>(0 - static_cast<U64>(items[i]));
      return d == 0 ? 0 : items[i] / d;
    };
    ASSERT_TRUE(quotients.holds(tabulate(items.size(), quotient))) << ", by " << d;
    ASSERT_TRUE(remainders.holds(
        tabulate(items.size(), [&](std::size_t i) -> T { return d == 0 || negates ? 0 : items[i] % d; })))
        << ", by " << d;
  }
  EXPECT_LE(q.device().statistics().kernels, kernels + 1);
}

DEVICE_TEST(Bits, DivisionByAnyHostNumberInOneKernel) {
  check_division<I32>(q);
  check_division<U32>(q);
  check_division<I64>(q);
  check_division<U64>(q);
}

}  // namespace
}  // namespace conformance
