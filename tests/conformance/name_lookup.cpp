// After `using namespace upsweep`, C's functions, the standard's and a program's own still mean what they did.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "support/harness.hpp"

using namespace upsweep;

namespace {

enum Plain : std::uint8_t { one };

// C's.
static_assert(
    std::is_same_v<double, decltype(tan(0.5F))>);  // NOLINT(performance-type-promotion-in-math-fn): that is the point
static_assert(std::is_same_v<double, decltype(log2(8))>);
static_assert(std::is_same_v<double, decltype(hypot(3.0F, 4))>);
static_assert(std::is_same_v<double, decltype(fmax(1, 2))>);

// Upsweep's.
static_assert(std::is_same_v<float, decltype(up::tan(0.5F))>);
static_assert(std::is_same_v<float, decltype(up::tan(half{}))>);
static_assert(std::is_same_v<double, decltype(up::log2(8))>);
static_assert(std::is_same_v<double, decltype(up::log2(one))>);
static_assert(std::is_same_v<float, decltype(up::hypot(3.0F, 4))>);
static_assert(std::is_same_v<float, decltype(up::hypot(true, 4.0F))>);
static_assert(std::is_same_v<double, decltype(up::hypot(3.0F, 4.0))>);
static_assert(std::is_same_v<double, decltype(up::hypot(3, 4))>);
static_assert(std::is_same_v<int, decltype(up::fmax(1, 2))>);
static_assert(std::is_same_v<float, decltype(up::fmax(1, 2.0F))>);
static_assert(std::is_same_v<Value<float>, decltype(tan(Value<float>{}))>);
static_assert(std::is_same_v<Value<int>, decltype(fmax(Value<int>{}, 2))>);

// A program's own.
[[maybe_unused]] char erfinv(long /*x*/) { return 0; }
template <class A, class B>
char atan2(const Value<A>& /*y*/, const Value<B>& /*x*/);

}  // namespace

namespace conformance {
namespace {

DEVICE_TEST(Maths, YieldToOtherFunctionsOfTheirNames) {
  using namespace std;
  static_assert(std::is_same_v<char, decltype(erfinv(1))>);
  static_assert(std::is_same_v<char, decltype(atan2(Value<float>{}, Value<int>{}))>);
  static_assert(std::is_same_v<const int&, decltype(clamp(1, 2, 3))>);
  static_assert(countr_zero(8U) == 3);
  EXPECT_EQ(fmax(3, 5) / 2, 2.5);
  EXPECT_EQ(up::fmax(3, 5) / 2, 2);
  EXPECT_EQ(up::fmod(7.5F, 2), 1.5F);
  EXPECT_EQ(reduce(q, fmin(q.upload({1, 5, 3}), 4), fmax).get(), 4);
}

}  // namespace
}  // namespace conformance
