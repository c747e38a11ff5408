// A signed integer beside an unsigned one. The oracle works in 128 bits.

#include <algorithm>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/items.hpp"

namespace conformance {
namespace {

using Wide = __int128_t;

template <class T>
std::vector<T> edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> items = {0, 1, 2, 7, Limits::max() / 2, Limits::max() / 2 + 1, Limits::max() - 1, Limits::max()};
  if constexpr (std::is_signed_v<T>) items.insert(items.end(), {-1, -2, -7, Limits::lowest() + 1, Limits::lowest()});
  return items;
}

constexpr auto kAll = [](auto a, auto b) {
  const auto bit = [](auto holds, int place) { return up::cast<I64>(holds) << place; };
  const auto order = bit(a < b, 0) + bit(a <= b, 1) + bit(a > b, 2) + bit(a >= b, 3);
  return std::tuple(order, up::min(a, b), up::max(a, b), a / b, a % b);
};

std::vector<Wide> true_results(Wide a, Wide b) {
  const Wide order = (a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b);
  // No 64-bit type holds every quotient of a U64 and 1 or -1.
  const Wide quotient = b == 0 ? 0 : static_cast<I64>(a / b);
  return {order, std::min(a, b), std::max(a, b), quotient, b == 0 ? 0 : a % b};
}

/// Each result is stored in a buffer of its own type, so a type that cannot hold it shows.
template <class... Ts>
std::vector<std::vector<Wide>> results_of(const up::Queue& q, const auto& in, std::tuple<Ts...> /*types*/) {
  const std::tuple outs{q.allocate<Ts>(in.size())...};
  up::map(q, in, std::apply([](const auto&... out) { return up::zip(out...); }, outs));
  std::vector<std::vector<Wide>> results(in.size());
  const auto collect = [&](const auto& items) {
    for (std::size_t i = 0; i < items.size(); ++i) results[i].push_back(items[i]);
  };
  std::apply([&](const auto&... out) { (collect(q.download(out)), ...); }, outs);
  return results;
}

template <class A, class B>
void check_pair(const up::Queue& q) {
  const std::vector<A> as = edges<A>();
  const auto left = q.upload(as);
  const auto run = [&](const auto& in) { return results_of(q, in, typename std::decay_t<decltype(in)>::Item{}); };
  std::size_t kernels = 0;
  for (const B b : edges<B>()) {
    const auto traced = run(up::transform(up::zip(left, q.upload(std::vector(as.size(), b))), kAll));
    const auto from_host = run(up::transform(left, [b](auto a) { return kAll(a, b); }));
    for (std::size_t i = 0; i < as.size(); ++i) {
      const std::vector<Wide> want = true_results(as[i], b);
      ASSERT_TRUE(traced[i] == want && from_host[i] == want) << +as[i] << " and " << +b;
      ASSERT_TRUE(up::min(as[i], b) == want[1] && up::max(as[i], b) == want[2]) << +as[i] << " and " << +b;
    }
    if (kernels == 0) kernels = q.device().statistics().kernels;
  }
  EXPECT_EQ(q.device().statistics().kernels, kernels) << "the sign of a host number caused a compile";
}

DEVICE_TEST(MixedSigns, Of32Bits) {
  check_pair<I32, U32>(q);
  check_pair<U32, I32>(q);
  check_pair<I8, U32>(q);
}

DEVICE_TEST(MixedSigns, Of64Bits) {
  check_pair<I64, U64>(q);
  check_pair<U64, I32>(q);
}

DEVICE_TEST(MixedSigns, AMeanMayBeNegative) {
  const auto x = q.upload({-2, -4, -3, -3});
  EXPECT_EQ(up::evaluate(q, up::reduce(q, x) / x.size()).get(), -3);
}

DEVICE_TEST(MixedSigns, EqualityAndWrappingAreAsInCpp) {
  const auto x = up::evaluate(q, UINT32_MAX);
  EXPECT_EQ(up::evaluate(q, std::tuple(x == -1, x != -1, x + -1, x * -1)).get(),
            std::tuple(true, false, UINT32_MAX - 1, 1U));
}

DEVICE_TEST(MixedSigns, AConstantCountsByItsValue) {
  const auto x = up::evaluate(q, 7U);
  static_assert(std::is_same_v<decltype(x / up::constant<2>)::Item, U32>);
  EXPECT_EQ(up::evaluate(q, std::tuple(x / up::constant<2>, x / up::constant<-2>, x > up::constant<-1>)).get(),
            std::tuple(3U, -3, true));
}

}  // namespace
}  // namespace conformance
