// Complex numbers as items, and their arithmetic.

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <tuple>
#include <type_traits>
#include <upsweep/complex.hpp>
#include <upsweep/reference.hpp>
#include <vector>

#include "support/bytes.hpp"

namespace conformance {
namespace {

namespace reference = up::reference;

using C = std::complex<float>;
using Z = std::complex<double>;
using Cs = std::vector<C>;

constexpr std::size_t kCount = 20'011;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct Wave {
  C amplitude;
  float frequency;
};
UPSWEEP_STRUCT(Wave, amplitude, frequency);

Cs noise(std::size_t count, U64 seed) {
  const auto parts = random_items<float>(2 * count, seed);
  return tabulate(count, [&](std::size_t i) { return C(parts[2 * i], parts[2 * i + 1]); });
}

/// Their products neither vanish nor overflow.
Cs rotations(std::size_t count) {
  const auto angles = random_items<float>(count, 7);
  return tabulate(count, [&](std::size_t i) { return C(up::cos(angles[i]), up::sin(angles[i])); });
}

/// No compiler can fuse these.
C product(C a, C b) {
  const auto rounded = [](float term) {
    const volatile float kept = term;
    return kept;
  };
  return {rounded(a.real() * b.real()) - rounded(a.imag() * b.imag()),
          rounded(a.real() * b.imag()) + rounded(a.imag() * b.real())};
}

/// The error as a share of the true result's size, in units of T's epsilon.
template <class T>
long double error_of(std::complex<T> got, std::complex<long double> want) {
  return std::abs(std::complex<long double>(got) - want) / std::abs(want) / std::numeric_limits<T>::epsilon();
}

DEVICE_TEST(ComplexItems, RecurrenceFollowsTheTree) {
  NEEDS_EXACT(q);
  constexpr std::size_t kWidth = 37;
  constexpr std::size_t kHeight = 1001;
  const Cs a = rotations(kWidth * kHeight);
  const Cs b = noise(a.size(), 2);
  const auto steps = up::zip(q.upload(a), q.upload(b));
  const auto h = q.allocate<C>(a.size());
  const auto then = [](auto earlier, auto later) {
    auto [a0, b0] = earlier;
    auto [a1, b1] = later;
    return std::tuple(a1 * a0, a1 * b0 + b1);
  };
  const auto states = [](const std::vector<std::tuple<C, C>>& line) {
    return column<1>(reference::inclusive_scan(line, [](auto p, auto r) {
      return std::tuple(product(get<0>(r), get<0>(p)), product(get<0>(r), get<1>(p)) + get<1>(r));
    }));
  };

  up::inclusive_scan(q, steps, up::zip(up::discard, h), then);
  const Cs whole = q.download(h);
  EXPECT_TRUE(same_bytes(whole, states(zipped(a, b))));
  Z serial = 0;
  for (std::size_t t = 0; t < 100; ++t) serial = Z(a[t]) * serial + Z(b[t]);
  EXPECT_LT(error_of(whole[99], serial), 100);

  up::inclusive_scan(q, up::columns(steps, kWidth), up::zip(up::discard, h), then);
  Cs want(a.size());
  for (std::size_t c = 0; c < kWidth; ++c) {
    const Cs line =
        states(tabulate(kHeight, [&](std::size_t t) { return std::tuple(a[t * kWidth + c], b[t * kWidth + c]); }));
    for (std::size_t t = 0; t < kHeight; ++t) want[t * kWidth + c] = line[t];
  }
  EXPECT_TRUE(same_bytes(q.download(h), want));
}

DEVICE_TEST(ComplexItems, ProductsAreComplexAndStartAtOne) {
  NEEDS_EXACT(q);
  const Cs items = rotations(kCount);
  const auto x = q.upload(items);
  const auto y = q.allocate<C>(kCount);
  Cs want = reference::inclusive_scan(items, product);
  EXPECT_EQ(up::reduce(q, x, std::multiplies<>{}).get(), want.back());
  EXPECT_EQ(up::reduce(q, x, std::multiplies<C>{}).get(), want.back());  // NOLINT(modernize-use-transparent-functors)
  EXPECT_EQ(reference::reduce(items, reference::times), want.back());
  want.insert(want.begin(), 1);
  want.pop_back();
  up::exclusive_scan(q, x, y, up::times);
  EXPECT_TRUE(same_bytes(q.download(y), want));
  EXPECT_EQ(up::reduce(q, x.slice(0, 0), [](auto a, auto b) { return b * a; }).get(), C(1));

  const auto few = q.upload<C>({{0, 1}, {0, 1}, {2, 3}});
  EXPECT_EQ(up::reduce(q, up::zip(few, q.upload<I32>({1 << 30, 4, 1})), up::times).get(),
            std::tuple(C(-2, -3), I64{1} << 32));
  up::reduce(q, up::by_offsets(few, q.upload<int>({0, 2, 2, 3})), y.slice(0, 3), up::times);
  up::reduce(q, up::by_index(few, q.upload<int>({2, 0, 2})), y.slice(3, 3), up::times);
  EXPECT_EQ(q.download(y.slice(0, 6)), (Cs{-1, 1, {2, 3}, {0, 1}, 1, {-3, 2}}));
}

DEVICE_TEST(ComplexItems, SumsAddTheParts) {
  const auto x = q.upload<C>({{1e30F, 1}, {1, -1e30F}, {-1e30F, 2}, {2, 1e30F}});
  EXPECT_EQ(up::reduce(q, x, up::exact_sum).get(), C(3, 3));
  const auto y = q.upload<C>({{1, 2}, {3, 4}});
  const up::Scalar<C> sum = up::reduce(q, y, up::plus, C(10, 20));
  EXPECT_EQ(sum.get(), C(14, 26));
  EXPECT_EQ(up::reduce(q, y, up::plus, sum).get(), C(18, 32));
  EXPECT_EQ(up::reduce(q, y, up::plus, 1).get(), C(5, 6));
  EXPECT_EQ(up::reduce(q, up::real(y), up::plus, C(0, 1)).get(), C(4, 1));
  EXPECT_EQ(up::reduce(q, up::zip(y, up::imag(y) > 0)).get(), std::tuple(C(4, 6), U64{2}));
  EXPECT_EQ(up::evaluate(q, up::conj(sum) / 2).get(), C(7, -13));

  const up::Carry<C> carry(C(0, 1));
  std::ignore = up::reduce(q, y, up::times, carry);
  EXPECT_EQ(up::reduce(q, y.slice(0, 1), up::times, carry).get(), C(0, -25));
}

DEVICE_TEST(ComplexItems, WidenAsTheirPartsWould) {
  NEEDS_DOUBLE(q);
  const auto x = q.upload<C>({{16'777'216, 1}, {1, 16'777'216}});
  const auto sums = q.allocate<Z>(2);
  up::inclusive_scan(q, x, sums);
  EXPECT_EQ(q.download(sums)[1], Z(16'777'217, 16'777'217));
  up::inclusive_scan(q, up::real(x), sums);
  EXPECT_EQ(q.download(sums)[1], Z(16'777'217));
  static_assert(std::is_same_v<decltype(up::reduce(q, x, up::plus, Z())), up::Scalar<Z>>);
  static_assert(std::is_same_v<decltype(x * sums)::Item, Z>);
  static_assert(std::is_same_v<decltype(x * Z() + 0.5)::Item, C>);
}

DEVICE_TEST(ComplexItems, ARealFieldTurnsComplexWithItsOperator) {
  const auto h = q.allocate<C>(3);
  up::inclusive_scan(
      q, up::zip(q.upload(Cs(3, {0, 1})), q.upload<float>({1, 2, 3})), up::zip(up::discard, h),
      [](auto p, auto r) { return std::tuple(get<0>(p) * get<0>(r), get<1>(p) * get<0>(r) + get<1>(r)); });
  EXPECT_EQ(q.download(h), (Cs{1, {2, 1}, {2, 2}}));
}

DEVICE_TEST(ComplexItems, ArithmeticIsThatOfCxx) {
  NEEDS_EXACT(q);
  const Cs a = noise(kCount, 1);
  const Cs b = noise(kCount, 2);
  const auto x = q.upload(a);
  const auto y = q.upload(b);
  const C k(3, -0.5F);
  EXPECT_TRUE(same_bytes(items_in(q, k * (x * y) + -up::conj(+y) - k), tabulate(kCount, [&](std::size_t i) {
                           return product(k, product(a[i], b[i])) + -std::conj(b[i]) - k;
                         })));

  const auto with_reals = [](auto z, auto w) {
    const auto r = w.real();
    auto sum = (r - z) * r + (r + z) / r - r * (z - 2.0F);
    sum += w;
    sum -= r;
    sum *= 3.0F;
    sum /= r;
    sum.imag(sum.imag() + 1);
    return sum;
  };
  up::map(q, up::zip(x, y), x, with_reals);
  EXPECT_TRUE(same_bytes(q.download(x), tabulate(kCount, [&](std::size_t i) { return with_reals(a[i], b[i]); })));
}

DEVICE_TEST(ComplexItems, ARealOperandLeavesZerosAndInfinitiesAlone) {
  const auto x = q.upload<C>({{kInfinity, -0.0F}});
  EXPECT_TRUE(same_bytes(items_in(q, 1 + x * 2), Cs{{kInfinity, -0.0F}}));
}

DEVICE_TEST(ComplexItems, CompareAndConvert) {
  const auto x = q.upload<C>({{1, 0}, {1, 2}, {3, 2}, {std::nanf(""), 0}});
  EXPECT_EQ(items_in(q, (x == 1) + 2 * (C(1, 2) == x) + 4 * (x != x)), (std::vector{1, 2, 0, 4}));

  const auto re = q.upload<float>({1, 2});
  const auto im = q.upload<int>({3, 4});
  const auto z = q.allocate<C>(2);
  const Cs both{{1, 3}, {2, 4}};
  EXPECT_EQ(items_in(q, up::make_complex(re, im)), both);
  EXPECT_EQ(items_in(q, up::cast<C>(im) * C(0, 1) + re + up::imag(re)), both);
  up::map(q, im, z);
  EXPECT_EQ(q.download(z), (Cs{3, 4}));
  up::fill(q, z, C(5, 6));
  EXPECT_EQ(q.download(z), Cs(2, {5, 6}));
  up::map(q, up::zip(re, im), z, [](auto a, auto b) { return up::make<C>(a, b); });
  EXPECT_EQ(q.download(z), both);
  up::map(q, z, up::zip(im, re));
  EXPECT_EQ(q.download(re), (std::vector<float>{3, 4}));
  up::map(q, re, z, [](auto v) { return std::complex(v * 1e30F, v) / std::complex(v * 1e30F, v); });
  EXPECT_EQ(q.download(z), (Cs{1, 1}));
}

DEVICE_TEST(ComplexItems, InStructsBranchesAndLoops) {
  const auto waves = q.upload<Wave>({{{1, 2}, 0}, {{3, 4}, 1}, {{5, 6}, 2}});
  const auto table = q.upload<C>({{0, 1}});
  const auto total = up::reduce(q, table);
  up::map(q, waves, waves, [&](auto wave) {
    const auto end = up::loop(
        std::tuple(wave.amplitude, wave.frequency), [](auto, auto n) { return n > 0; },
        [&](auto z, auto n) { return std::tuple(z * total, n - 1); });
    wave.amplitude = up::select(wave.frequency == 0, 7, get<0>(end));
    wave.amplitude += up::cond(
        wave.frequency < 2, [&] { return table.at_or(up::cast<int>(wave.frequency), C(10, 10)); },
        [&] { return get<1>(end); });
    return wave;
  });
  EXPECT_EQ(items_in(q, up::transform(waves, [](auto wave) { return wave.amplitude; })),
            (Cs{{7, 1}, {6, 13}, {-5, -6}}));
  EXPECT_EQ(up::reduce(q, waves, up::times).get().amplitude, C(7, 1) * C(6, 13) * C(-5, -6));
}

template <class T>
void expect_accurate_over_the_range(const up::Queue& q) {
  using Limits = std::numeric_limits<T>;
  using Long = std::complex<long double>;
  const Cs turns = rotations(kCount + 1);
  const auto exponents = random_items<U32>(kCount);
  const auto at = [&](std::size_t i, int exponent) {
    return std::complex(std::ldexp(T(turns[i].real()), exponent), std::ldexp(T(turns[i].imag()), exponent));
  };
  std::vector<std::complex<T>> a{{Limits::max(), Limits::max()}, {3 * Limits::denorm_min(), Limits::denorm_min()}};
  std::vector<std::complex<T>> b{{Limits::max(), -Limits::max()}, {Limits::denorm_min(), 2 * Limits::denorm_min()}};
  for (std::size_t i = 0; i < kCount; ++i) {
    const int exponent = Limits::min_exponent + static_cast<int>(exponents[i] % (2 * Limits::max_exponent - 3));
    a.push_back(at(i, exponent));
    b.push_back(at(i + 1, exponent / 4 * 3));
  }
  const auto x = q.upload(a);
  const auto quotients = items_in(q, x / q.upload(b));
  const auto sizes = items_in(q, up::abs(x));
  for (std::size_t i = 0; i < a.size(); ++i) {
    ASSERT_LT(error_of(quotients[i], Long(a[i]) / Long(b[i])), 3) << a[i] << " / " << b[i];
    if (i < 2) continue;
    ASSERT_LT(error_of<T>(sizes[i], std::abs(Long(a[i]))), 2) << a[i];
    ASSERT_EQ(sizes[i], up::abs(a[i]));
  }
}

DEVICE_TEST(ComplexItems, DivisionAndAbsOfFloatsNeitherOverflowNorUnderflow) {
  NEEDS_EXACT(q);
  expect_accurate_over_the_range<float>(q);
  const auto x = q.upload<C>({0, {kInfinity, 1}, {0, 2}});
  EXPECT_EQ(items_in(q, C(2, -4) / x), (Cs{{kInfinity, -kInfinity}, 0, {-2, -1}}));
  EXPECT_EQ(items_in(q, 4 / x / C(0, 1))[2], C(-2));
  EXPECT_EQ(items_in(q, up::abs(up::reverse(x))), (std::vector<float>{2, kInfinity, 0}));
}

DEVICE_TEST(ComplexItems, DivisionAndAbsOfDoublesNeitherOverflowNorUnderflow) {
  NEEDS_EXACT(q);
  NEEDS_DOUBLE(q);
  expect_accurate_over_the_range<double>(q);
}

DEVICE_TEST(ComplexItems, Exponential) {
  NEEDS_EXACT(q);
  Cs items = rotations(1000);
  for (C& z : items) z *= 80;
  items.emplace_back(89, 0.8F);  // e^89 is no float, but both parts are
  const Cs got = items_in(q, up::exp(q.upload(items)));
  for (std::size_t i = 0; i < items.size(); ++i) {
    ASSERT_LT(error_of(got[i], std::exp(std::complex<long double>(items[i]))), 4) << items[i];
    ASSERT_EQ(got[i], up::exp(items[i]));
  }
  EXPECT_EQ(items_in(q, up::exp(q.upload<C>({0, 1000, {-kInfinity, 1}}))), (Cs{1, kInfinity, 0}));
}

DEVICE_TEST(ComplexItems, SortByRealThenImaginary) {
  const auto parts = random_items<float>(kCount + 1, 3, Data::whole);
  Cs items = tabulate(kCount, [&](std::size_t i) { return C(parts[i] - 1, -parts[i + 1]); });
  const auto x = q.upload(items);
  up::sort(q, x, x);
  const Cs by_reference = reference::sort(items);
  std::ranges::stable_sort(items, {}, [](C z) { return std::pair(z.real(), z.imag()); });
  EXPECT_TRUE(same_bytes(q.download(x), items));
  EXPECT_TRUE(same_bytes(by_reference, items));
  EXPECT_EQ(up::evaluate(q, up::lower_bound(x, C(1, -2))).get(), std::ranges::find(items, C(1, -2)) - items.begin());
  EXPECT_EQ(up::unique(q, x, x).get(), 16);
}

}  // namespace
}  // namespace conformance
