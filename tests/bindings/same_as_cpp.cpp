// Text gives the bits that the same words give in C++. One text is handed to both.

#include <cmath>
#include <cstdint>
#include <random>
#include <upsweep/upsweep.hpp>

#include "support.hpp"
#include "support/items.hpp"

namespace bindings {
namespace {

using conformance::same;
using namespace upsweep;

constexpr std::size_t kCount = 1000;

/// A float holds each 16-bit float exactly.
template <class T>
auto unpacked(const std::vector<T>& items) {
  return std::vector<detail::Unpacked<T>>(items.begin(), items.end());
}

class SameAsCpp : public Fixture {
 protected:
  template <class T>
  up::Buffer<T> input(const char* name) {
    std::vector<T> items(kCount);
    for (std::size_t i = 0; i < kCount; ++i) {
      if constexpr (std::is_integral_v<T>) {
        items[i] = static_cast<T>(random_() >> random_() % 64);
      } else {
        items[i] = static_cast<T>(std::normal_distribution(0.0, 4.0)(random_));
      }
    }
    items[0] = T{0};
    bind(name, items);
    return cpp.upload(items);
  }

  /// A double shows the type of the arithmetic, and an int64 the low bits of a large integer.
  template <class In>
  void expect_map(const char* text, const In& in) {
    using T = std::conditional_t<std::is_same_v<typename In::Item, std::int64_t>, std::int64_t, double>;
    expect_map_into<T>(text, in);
  }

  template <class T, class In>
  void expect_map_into(const char* text, const In& in) {
    const auto out = cpp.allocate<T>(kCount);
    up::map(cpp, in, out);
    EXPECT_TRUE(same(unpacked(mapped<T>(text, kCount)), unpacked(cpp.download(out)))) << text;
  }

  template <class T, class In, class... Rest>
  void expect_scan(const char* text, const char* op, const char* init, const In& in, const Rest&... rest) {
    const auto out = cpp.allocate<T>(kCount + 1);
    up::exclusive_scan(cpp, in, out, rest...);
    const auto got = folded<T>(upsweep_exclusive_scan, text, kCount + 1, op, init);
    EXPECT_TRUE(same(unpacked(got), unpacked(cpp.download(out)))) << text << "; " << op << "; " << init;
  }

  std::mt19937_64 random_{1};
  up::Queue cpp;
  up::Buffer<bool> b = input<bool>("b");
  up::Buffer<std::int8_t> s8 = input<std::int8_t>("s8");
  up::Buffer<std::uint8_t> u8 = input<std::uint8_t>("u8");
  up::Buffer<std::int16_t> s16 = input<std::int16_t>("s16");
  up::Buffer<std::uint16_t> u16 = input<std::uint16_t>("u16");
  up::Buffer<std::int32_t> s32 = input<std::int32_t>("s32");
  up::Buffer<std::uint32_t> u32 = input<std::uint32_t>("u32");
  up::Buffer<std::int64_t> s64 = input<std::int64_t>("s64");
  up::Buffer<std::uint64_t> u64 = input<std::uint64_t>("u64");
  up::Buffer<float> f = input<float>("f");
  up::Buffer<double> d = input<double>("d");
  up::Buffer<half> h = input<half>("h");
  up::Buffer<bfloat16> bf = input<bfloat16>("bf");
};

#define EXPECT_SAME(...) expect_map(#__VA_ARGS__, (__VA_ARGS__))

TEST_F(SameAsCpp, IntegersPromote) {
  EXPECT_SAME(u8 * u8 - s8 * b + -u16 + ~s16);
  EXPECT_SAME(s32 / s16 + u32 % u8);
  EXPECT_SAME((s32 < u32) + 2 * (s8 >= u8) + 4 * (s64 > u32) + 8 * (s32 <= u64) + 16 * (b == u8) + 32 * (f != 0));
  EXPECT_SAME((u8 << s64) ^ (s32 >> u8) ^ ((s64 & u16) | +b));
  EXPECT_SAME((!f || (s8 && d)) + abs(s8) + abs(u32) + max(s8, u8) + min(b, b));
  EXPECT_SAME(popcount(s8) + 100 * countl_zero(s16) + 10000 * countl_zero(u64) + 1000000 * popcount(s32));
  EXPECT_SAME(s32 / 7 + u64 % 10);
  EXPECT_SAME(u32 / s8 + s16 % u32 + min(u64, s32) + max(s32, u32));
}

TEST_F(SameAsCpp, LiteralsHaveTheirTypesFromC) {
  EXPECT_SAME(s32 + 2147483648);
  EXPECT_SAME(s32 + 0x80000000);
  EXPECT_SAME(s32 * 3U + 1L);
  EXPECT_SAME(s32 + 1ULL);
  EXPECT_SAME(s32 * 0.1F);
  EXPECT_SAME(s32 * .1 + 0x1.8p-3 + 2. + 1e-310);
}

TEST_F(SameAsCpp, AHostDoubleTakesTheTypeOfAFloat) {
  const double gain = 0.1;
  const half step = 0.3;
  bind_value("gain", gain);
  bind_value("step", step);
  EXPECT_SAME(f * 0.1 + gain / 3 * f);
  EXPECT_SAME(f * d + gain);
  EXPECT_SAME(h * step + bf + s64);
  expect_map("f * exp(gain) + isnan(gain) + (gain < 1)", f * up::exp(gain) + up::isnan(gain) + (gain < 1));
  expect_map("f > 0 ? f : 0.1", select(f > 0, f, 0.1));
  expect_map("f ? 0.1 : s8", select(f, 0.1, s8));
}

TEST_F(SameAsCpp, Maths) {
  EXPECT_SAME(sqrt(u32) + floor(f) * ceil(d) - trunc(h) * round(f) + copysign(s8, f) + isnan(sqrt(f)) + isinf(1 / f));
  EXPECT_SAME(fma(f, h, 0.1) + exp(f) + expm1(h) + log(abs(f) + 1) + log1p(f * f));
  EXPECT_SAME(pow(d, 3) + tanh(s8) + sin(f) * cos(d));
  EXPECT_SAME(erf(f) + erfinv(h / 99) + atan2(s8, f) + fmod(d, 3) + logaddexp(f, h) + log2(u8 + 1));
  EXPECT_SAME(fmin(sqrt(f), h) + fmax(s32, u32) + clamp(f, -1, h) + clamp(u32, s8, 99));
  EXPECT_SAME(countr_zero(s8) + 100 * countr_zero(u64) + 10000 * countr_zero(s32));
}

TEST_F(SameAsCpp, Conversions) {
  expect_map("int8(f * 40) + (uint16)s64 + bool(d) + float(d)",
             cast<std::int8_t>(f * 40) + cast<std::uint16_t>(s64) + cast<bool>(d) + cast<float>(d));
  expect_map("half(d) + bfloat16(s32) + half(0.1)", cast<half>(d) + cast<bfloat16>(s32) + half(0.1));
  expect_map_into<half>("d", d);
  expect_map_into<bfloat16>("u64", u64);
  expect_map_into<bool>("f", f);
  expect_map_into<std::uint8_t>("d * 50", d * 50);
}

TEST_F(SameAsCpp, Accumulators) {
  const auto sum = [](auto left, auto right) { return left + right; };
  expect_scan<float>("f", "", "", f);
  expect_scan<double>("f * f", "+", "0.1", f * f, plus, 0.1);
  expect_scan<half>("h", "", "", h);
  expect_scan<std::int64_t>("f", "", "0.1", f, plus, 0.1);
  expect_scan<std::uint8_t>("u8", "", "", u8);
  expect_scan<std::int64_t>("u32", "", "", u32);
  expect_scan<double>("s32", "", "1l", s32, plus, 1L);
  expect_scan<double>("s8 | 1", "*", "", s8 | 1, times);
  expect_scan<double>("int8(s8 | 1)", "*", "", cast<std::int8_t>(s8 | 1), times);
  expect_scan<float>("s16", "left + right", "", s16, sum);
  expect_scan<float>("u8", "&", "", u8, bit_and);
  expect_scan<int>("b", "", "", b);
}

TEST_F(SameAsCpp, BuiltInOperators) {
  expect_scan<float>("f", "min", "", f, min);
  expect_scan<std::int16_t>("s16", "max", "", s16, max);
  expect_scan<float>("sqrt(f)", "fmax", "", sqrt(f), fmax());
  expect_scan<std::int16_t>("s16", "fmin(left, right)", "", s16, fmin());
  expect_scan<float>("f", "logaddexp", "", f, logaddexp);
  expect_scan<int>("s8", "logaddexp(right, left)", "", s8, logaddexp);
  expect_scan<std::uint64_t>("u64", "bit_or", "", u64, bit_or);
  expect_scan<std::uint8_t>("u8", "^", "", u8, bit_xor);
  expect_scan<bool>("b", "logical_and", "", b, logical_and);
  expect_scan<int>("s32", "||", "", s32, logical_or);
  expect_scan<bool>("b", "equal", "", b, equal);
}

// The speed is then the same too, but for the parse.
TEST_F(SameAsCpp, AScanRunsTheVeryKernelOfCpp) {
  up::inclusive_scan(cpp, f, cpp.allocate<float>(kCount));
  const std::size_t kernels = cpp.device().statistics().kernels;
  check(fold(upsweep_inclusive_scan, "f", allocate<float>(kCount)));
  EXPECT_EQ(cpp.device().statistics().kernels, kernels);
}

}  // namespace
}  // namespace bindings
