// Every operation, on the edge values of every type.

#include <cmath>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/arithmetic.hpp"

namespace conformance {
namespace {

/// Runs all the operations in one kernel, each into its own row of a table, on every pair of edge values.
template <class T>
void check_operations(const up::Queue& q) {
  using P = Promoted<T>;
  const std::vector<T> edges = edge_values<T>();
  const std::size_t k = edges.size();
  const std::size_t n = 2 * k * k;
  const auto a = tabulate(n, [&](std::size_t i) -> T { return edges[i % k]; });
  const auto b = tabulate(n, [&](std::size_t i) -> T { return edges[i / k % k]; });
  const auto c = tabulate(n, [&](std::size_t i) -> T { return edges[i < k * k ? 0 : (7 * i + i / k + 1) % k]; });

  const auto table = q.allocate<P>(operations<T>().size() * n);
  up::map(q, up::zip(up::iota(n), q.upload(a), q.upload(b), q.upload(c)), up::discard,
          [&](auto i, auto x, auto y, auto z) {
            for (const Operation<T>& operation : operations<T>()) {
              up::store(table, i, operation.traced(x, y, z));
              i += n;
            }
            return i;
          });

  const std::vector<P> got = q.download(table);
  std::size_t next = 0;
  for (const Operation<T>& operation : operations<T>()) {
    for (std::size_t i = 0; i < n; ++i) {
      if (const auto result = same_value(got[next + i], operation.host(a[i], b[i], c[i])); !result) {
        ADD_FAILURE() << operation.name << " with a = " << +a[i] << ", b = " << +b[i] << ", c = " << +c[i] << ": "
                      << result.message();
        break;
      }
    }
    next += n;
  }
}

DEVICE_TEST(Arithmetic, OfBool) { check_operations<bool>(q); }
DEVICE_TEST(Arithmetic, OfChar) { check_operations<char>(q); }
DEVICE_TEST(Arithmetic, OfI8) { check_operations<I8>(q); }
DEVICE_TEST(Arithmetic, OfU8) { check_operations<U8>(q); }
DEVICE_TEST(Arithmetic, OfI16) { check_operations<I16>(q); }
DEVICE_TEST(Arithmetic, OfU16) { check_operations<U16>(q); }
DEVICE_TEST(Arithmetic, OfI32) { check_operations<I32>(q); }
DEVICE_TEST(Arithmetic, OfU32) { check_operations<U32>(q); }
DEVICE_TEST(Arithmetic, OfI64) { check_operations<I64>(q); }
DEVICE_TEST(Arithmetic, OfU64) { check_operations<U64>(q); }

DEVICE_TEST(Arithmetic, OfFloat) {
  NEEDS_EXACT(q);
  check_operations<float>(q);
}

DEVICE_TEST(Arithmetic, OfDouble) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  check_operations<double>(q);
}

DEVICE_TEST(Arithmetic, DivisionAndRootsAreCorrectlyRounded) {
  NEEDS_EXACT(q);
  const auto a = random_items<float>(kManyTiles, 1);
  const auto b = random_items<float>(kManyTiles, 2);
  const auto x = q.upload(a);
  const Guarded<float> quotients(q, kManyTiles);
  const Guarded<float> thirds(q, kManyTiles);
  const Guarded<float> roots(q, kManyTiles);
  up::map(q, up::zip(x / q.upload(b), x / 3, up::sqrt(x)),
          up::zip(quotients.buffer(), thirds.buffer(), roots.buffer()));
  EXPECT_TRUE(quotients.holds(tabulate(kManyTiles, [&](std::size_t i) { return a[i] / b[i]; })));
  EXPECT_TRUE(thirds.holds(tabulate(kManyTiles, [&](std::size_t i) { return a[i] / 3; })));
  EXPECT_TRUE(roots.holds(tabulate(kManyTiles, [&](std::size_t i) { return std::sqrt(a[i]); })));
}

// A backend may take a short cut where an operand is the same for all items.
DEVICE_TEST(Arithmetic, WithAHostOperand) {
  const std::vector<I32> edges = edge_values<I32>();
  const std::size_t n = edges.size();
  const auto x = q.upload(edges);
  const auto table = q.allocate<I32>(2 * operations<I32>().size() * n);
  for (const I32 number : edges) {
    std::vector<I32> want;
    up::for_each(q, n, [&](auto i) {
      want.clear();
      for (const Operation<I32>& operation : operations<I32>()) {
        up::store(table, want.size() + i, operation.traced(x[i], number, number));
        for (const I32 edge : edges) want.push_back(operation.host(edge, number, number));
        up::store(table, want.size() + i, operation.traced(number, x[i], number));
        for (const I32 edge : edges) want.push_back(operation.host(number, edge, number));
      }
    });
    ASSERT_TRUE(same(q.download(table), want)) << ", with the operand " << number;
  }
}

DEVICE_TEST(Arithmetic, ValuesPromoteAsInCpp) {
  const Guarded<bool> below(q, 2);
  const Guarded<I64> sums(q, 2);
  const Guarded<I64> shifted(q, 2);
  const Guarded<I32> assigned(q, 2);
  up::map(q, up::zip(q.upload({I8{-1}, I8{100}}), q.upload({1U, 200U})),
          up::zip(below.buffer(), sums.buffer(), shifted.buffer(), assigned.buffer()), [](auto small, auto large) {
            static_assert(std::is_same_v<decltype(small + small), up::Value<int>>);
            static_assert(std::is_same_v<decltype(small * 1.5F), up::Value<float>>);
            static_assert(std::is_same_v<decltype(small * 1.5), up::Value<double>>);
            auto narrow = small;
            narrow += 100;
            ++narrow;
            return std::tuple(small < large, small - large, large << I64{33}, narrow);
          });
  EXPECT_TRUE(below.holds({true, true}));
  EXPECT_TRUE(sums.holds({(I64{1} << 32) - 2, (I64{1} << 32) - 100}));
  EXPECT_TRUE(shifted.holds({2, 400}));
  EXPECT_TRUE(assigned.holds({100, -55}));
}

// So this also runs on a device with no `double`.
DEVICE_TEST(Arithmetic, AHostDoubleTakesTheTypeOfAFloat) {
  const Guarded<bool> equal(q, 2);
  const Guarded<float> halves(q, 2);
  up::map(q, q.upload({0.1F, 4.0F}), up::zip(equal.buffer(), halves.buffer()), [](auto v) {
    static_assert(std::is_same_v<decltype(v * 0.5), up::Value<float>>);
    return std::tuple(v == 0.1, v * 0.5);
  });
  EXPECT_TRUE(equal.holds({true, false}));
  EXPECT_TRUE(halves.holds({0.05F, 2.0F}));
}

DEVICE_TEST(Arithmetic, DoubleWorksOrIsUnsupported) {
  const auto work = [&] { EXPECT_EQ(up::reduce(q, up::cast<double>(q.upload({1 << 30, 1}))).get(), 0x1p30 + 1); };
  if (q.device().info().has_double) {
    work();
  } else {
    EXPECT_TRUE(fails_with(up::Errc::unsupported, {q.device().id(), "double"}, work));
  }
}

DEVICE_TEST(Arithmetic, StoringAHostDoubleNeedsNoDoubleOnTheDevice) {
  const auto check = [&]<class T>(double value, T expected) {
    const auto out = q.allocate<T>(3);
    up::fill(q, out, value);
    EXPECT_EQ(q.download(out), std::vector<T>(3, expected)) << value;
    up::map(q, up::iota(3), out, [](auto /*index*/) { return up::constant<2.0>; });
    EXPECT_EQ(q.download(out), std::vector<T>(3, T{2}));
  };
  check(0.1, 0.1F);
  check(-1e300, -std::numeric_limits<float>::infinity());
  check(-2.9, I32{-2});
  check(1e30, std::numeric_limits<U8>::max());
  // Just past a tie, which rounding to a float first would lose.
  check(1 + 0x1p-11 + 0x1p-40, up::half(1 + 0x1p-10));
  check(1 + 0x1p-8 + 0x1p-40, up::bfloat16(1 + 0x1p-7));
}

TEST(HostArithmetic, NamedFunctionsTakePlainNumbers) {
  EXPECT_TRUE(same_value(up::min(0.0F, -0.0F), -0.0F));
  EXPECT_TRUE(same_value(up::max(1.0F, NAN), NAN));
  EXPECT_TRUE(same_value(up::round(-2.5), -3.0));
  EXPECT_TRUE(same_value(up::sqrt(16), 4.0));
  EXPECT_EQ(up::plus(std::numeric_limits<I32>::max(), 1), std::numeric_limits<I32>::lowest());
  EXPECT_EQ(up::abs(std::numeric_limits<I64>::lowest()), std::numeric_limits<I64>::lowest());
  EXPECT_EQ(up::select(false, 1, I64{2}), 2);
  for (const double value : edge_values<double>()) {
    EXPECT_EQ(up::cast<I16>(value), host_cast<I16>(value)) << value;
    EXPECT_EQ(up::cast<U64>(value), host_cast<U64>(value)) << value;
  }
}

}  // namespace
}  // namespace conformance
