// The CPU's steps for the oldest instruction set, which on x86-64 has no fused multiply-add.

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "cpu/vector/steps.hpp"
#include "cpu/vector/targets.hpp"
//
#include <hwy/targets.h>

namespace upsweep::cpu {
namespace {

class Baseline : public testing::Test {
 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(HWY_STATIC_TARGET);
    ASSERT_STREQ(instruction_set(), hwy::TargetName(HWY_STATIC_TARGET));
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

/// The operands are integers, so the exact result fits in 128 bits, and converting that rounds once.
template <class T>
void check_fma() {
  constexpr int kDigits = std::numeric_limits<T>::digits;
  std::vector<T> a;
  std::vector<T> b;
  std::vector<T> c;
  std::vector<T> want;
  const auto add = [&](std::uint64_t x, std::uint64_t y, T z) {
    a.push_back(static_cast<T>(x));
    b.push_back(static_cast<T>(y));
    c.push_back(z);
    want.push_back(static_cast<T>(__int128_t{x} * y + static_cast<__int128_t>(z)));
  };
  std::mt19937_64 random(1);
  for (int i = 0; i < 1001; ++i) {
    const std::uint64_t x = random() >> (64 - kDigits);
    const std::uint64_t y = random() >> (64 - kDigits);
    add(x, y, -(static_cast<T>(x) * static_cast<T>(y)));  // leaves only what a rounded product loses
    add(x, y, static_cast<T>(random()));
  }
  // This sum is just under halfway to the next T. Working in a wider type would round it to the tie, and then up.
  constexpr std::uint64_t kRoot = std::uint64_t{1} << 20;
  add(kRoot - 1, kRoot + 1, static_cast<T>(((__int128_t{1} << (kDigits - 1)) + 1) << 41));

  std::vector<T> got(want.size());
  constexpr ir::Type kType = detail::type_of<T>();
  arithmetic_step(ir::Op::fma, kType, kType)(got.data(), a.data(), b.data(), c.data(), got.size());
  EXPECT_EQ(got, want);
}

TEST_F(Baseline, FmaOfFloatsRoundsOnce) { check_fma<float>(); }

TEST_F(Baseline, FmaOfDoublesRoundsOnce) { check_fma<double>(); }

}  // namespace
}  // namespace upsweep::cpu
