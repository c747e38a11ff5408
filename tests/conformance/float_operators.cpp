// The operators `logaddexp`, `fmin` and `fmax`.

#include <cmath>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/arithmetic.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

constexpr std::size_t kCount = 70'001;

template <class T, class Op, class HostOp>
testing::AssertionResult agree(const up::Queue& q, const std::vector<T>& items, Op op, HostOp host_op) {
  const T identity = reference::reduce(std::vector<T>{}, host_op);
  return buffer_folds_to(q, cases(two_forms(), {0, 1, 2, 33, items.size()}), items,
                         prefixes(identity, reference::inclusive_scan(items, host_op)), op);
}

template <class T>
void check_logaddexp(const up::Queue& q) {
  auto items = random_items<T>(kCount);
  for (T& item : items) item = std::fmod(item, T{9});
  items[0] = items[1] = items[40] = -std::numeric_limits<T>::infinity();
  EXPECT_TRUE(agree(q, items, up::logaddexp, reference::logaddexp));

  std::vector<T> operands = edge_values<T>();
  for (int n = -760; n < 40; n += 9) operands.push_back(static_cast<T>(n) * T{1.001F});
  for (const T a : operands) {
    const auto with_each = [&](auto op) {
      return tabulate(operands.size(), [&](std::size_t i) { return op(operands[i], a); });
    };
    ASSERT_TRUE(same(with_each(up::logaddexp), with_each(reference::logaddexp))) << ", beside " << a;
  }
}

DEVICE_TEST(Operators, LogAddExpOfFloat) {
  NEEDS_EXACT(q);
  check_logaddexp<float>(q);
}

DEVICE_TEST(Operators, LogAddExpOfDouble) {
  NEEDS_EXACT(q);
  NEEDS_DOUBLE(q);
  check_logaddexp<double>(q);
}

DEVICE_TEST(Operators, LogAddExpTakesIntegersAsFloats) {
  NEEDS_EXACT(q);
  NEEDS_DOUBLE(q);
  const std::vector<I32> items = {1, 2, 2, 2};
  const up::Scalar<double> total = up::reduce(q, q.upload(items), up::logaddexp);
  EXPECT_EQ(total.get(), reference::reduce<double>(items, reference::logaddexp));
  const Guarded<I32> y(q, items.size());
  up::inclusive_scan(q, q.upload(items), y.buffer(), [](auto a, auto b) { return up::logaddexp(a, b); });
  EXPECT_TRUE(y.holds({1, 2, 2, 3}));
}

DEVICE_TEST(Operators, FminAndFmaxSkipNan) {
  NEEDS_EXACT(q);
  const auto with_gaps = [](Data data) {
    auto items = random_items<float>(kCount, 1, data);
    for (std::size_t i = 0; i < kCount; ++i) items[i] = i < 3 || i % 5 == 0 || i / 4096 == 3 ? NAN : items[i];
    return items;
  };
  EXPECT_TRUE(agree(q, with_gaps(Data::falling), up::fmin(), reference::fmin));
  EXPECT_TRUE(agree(q, with_gaps(Data::rising), up::fmax(), reference::fmax));
  EXPECT_TRUE(buffer_folds_to(q, {{Form::exclusive_and_total, 4}}, std::vector{NAN, 0.0F, -0.0F, 0.0F},
                              std::vector{NAN, NAN, 0.0F, -0.0F, -0.0F}, up::fmin()));
  EXPECT_TRUE(buffer_folds_to(q, {{Form::exclusive_and_total, 4}}, std::vector{-0.0F, NAN, 0.0F, -0.0F},
                              std::vector{NAN, -0.0F, -0.0F, 0.0F, 0.0F}, up::fmax()));
}

DEVICE_TEST(Operators, CallsTakeFminAndFmaxByName) {
  NEEDS_EXACT(q);
  const auto x = q.upload<float>({NAN, 3, 1, NAN});
  const Guarded<float> y(q, 4);
  EXPECT_EQ(up::reduce(q, x, up::fmax).get(), 3);
  EXPECT_EQ(up::reduce(q, x, up::fmin, 0).get(), 0);
  EXPECT_EQ(up::sharded::reduce({q, q}, std::vector{x.slice(0, 1), x.slice(1, 3)}, up::fmin).get(), 1);
  up::inclusive_scan(q, x, y.buffer(), up::fmin);
  EXPECT_TRUE(y.holds({NAN, 3, 1, 1}));
  up::exclusive_scan(q, x, y.buffer(), up::fmax, 2);
  EXPECT_TRUE(y.holds({2, 2, 3, 3}));
  up::reduce(q, up::by_index(x, q.upload({0, 0, 3, 2})), y.buffer(), up::fmax);
  EXPECT_TRUE(y.holds({3, NAN, NAN, 1}));
}

DEVICE_TEST(Operators, EachFieldOfALambdaHasItsIdentity) {
  NEEDS_EXACT(q);
  const auto x = q.upload<float>({0.5, 2});
  const auto n = q.upload<I16>({-4, 7});
  const auto mixed = [](auto left, auto right) {
    const auto [a, b, c] = left;
    const auto [d, e, f] = right;
    return std::tuple(up::logaddexp(d, a), up::fmax(b, e), up::fmin(c, f));
  };
  const auto of_first = [&](std::size_t count) {
    return up::reduce(q, up::zip(x.slice(0, count), x.slice(0, count), n.slice(0, count)), mixed).get();
  };
  EXPECT_EQ(of_first(2), std::tuple(up::logaddexp(0.5F, 2.0F), 2, -4));
  const auto [sum, highest, lowest] = of_first(0);
  static_assert(std::is_same_v<decltype(lowest), const I16>);
  EXPECT_TRUE(sum == -INFINITY && std::isnan(highest) && lowest == INT16_MAX);

  const auto none = x.slice(0, 0);
  EXPECT_EQ(up::reduce(q, up::zip(none, none), up::logaddexp).get(), std::tuple(-INFINITY, -INFINITY));
  EXPECT_EQ(up::fmax(std::tuple(NAN, 1), std::tuple(2.0F, 3)), std::tuple(2.0F, 3));
}

DEVICE_TEST(Operators, MoreThanLogAddExpHasNoIdentity) {
  const auto none = q.allocate<float>(0);
  const auto is_refused = [&](auto op) {
    return fails_with(up::Errc::invalid_argument, {"identity"}, [&] { (void)up::reduce(q, none, op); });
  };
  EXPECT_TRUE(is_refused([](auto a, auto /*b*/) { return up::logaddexp(a, a); }));
  EXPECT_TRUE(is_refused([](auto a, auto b) { return up::logaddexp(a, -b); }));
  EXPECT_TRUE(is_refused([](auto a, auto b) { return up::logaddexp(a, b) + a; }));
}

}  // namespace
}  // namespace conformance
