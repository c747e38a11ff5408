// Random numbers: their definition, and their distributions. The seeds are fixed, so each bound on a statistic either
// always holds or never does. They are five standard deviations wide.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>
#include <utility>
#include <vector>

#include "support/items.hpp"

namespace conformance {
namespace {

using Block = std::array<U32, 4>;
using up::detail::compute_philox;

constexpr U64 kSeed = 0x0123'4567'89AB'CDEF;
constexpr std::size_t kCount = 1 << 17;

template <class T>
constexpr auto kUniform = [](const auto& seed, const auto& i) { return up::random::uniform<T>(seed, i); };
template <class T>
constexpr auto kNormal = [](const auto& seed, const auto& i) { return up::random::normal<T>(seed, i); };

template <class Draw>
auto drawn(const up::Queue& q, Draw draw, U64 seed, U64 first = 0, std::size_t count = kCount) {
  const auto out = q.allocate<decltype(draw(seed, first))>(count);
  up::map(q, draw(seed, up::iota(count) + first), out);
  return q.download(out);
}

// Those of kat_vectors, in Random123.
DEVICE_TEST(Random, BitsArePhilox) {
  EXPECT_EQ(compute_philox(0, 0, 0), (Block{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
  EXPECT_EQ(compute_philox(UINT64_MAX, UINT64_MAX, UINT64_MAX),
            (Block{0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}));
  EXPECT_EQ(compute_philox(0x299F31D0'A4093822, 0x85A308D3'243F6A88, 0x03707344'13198A2E),
            (Block{0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}));

  const auto positions = random_items<U64>(101);
  const auto words = tabulate(4, [&](std::size_t) { return q.allocate<U32>(positions.size()); });
  up::map(q, up::random::bits(up::evaluate(q, kSeed), q.upload(positions)),
          up::zip(words[0], words[1], words[2], words[3]));
  for (std::size_t w = 0; w < 4; ++w) {
    const auto word = [&](std::size_t i) { return compute_philox(kSeed, positions[i], 0)[w]; };
    EXPECT_TRUE(same(q.download(words[w]), tabulate(positions.size(), word)));
  }
  EXPECT_EQ(up::random::bits(-1, 7), std::tuple_cat(compute_philox(UINT64_MAX, 7, 0)));
}

/// Position i's share of a stream: 32 bits for a `float`, and 64 for a `double`.
template <class T>
U64 word_at(U64 i, U64 stream) {
  if (sizeof(T) == 4) return compute_philox(kSeed, i / 4, stream)[i % 4];
  const Block block = compute_philox(kSeed, i / 2, stream);
  return block[i % 2 * 2] | U64{block[i % 2 * 2 + 1]} << 32;
}

template <class T>
long double defined_normal(U64 i) {
  constexpr int kWidth = 8 * sizeof(T);
  const T u = std::ldexp(static_cast<T>(word_at<T>(i - i % 2, 1)) + T{0.5}, -kWidth);
  const U64 word = word_at<T>(i | 1, 1);
  const long double angle =
      static_cast<long double>(static_cast<I64>(word << (64 - kWidth))) * 0x1p-64L * std::numbers::pi_v<long double>;
  const long double radius = std::sqrt(-2 * std::log(static_cast<long double>(u)));
  return (word % 2 == 0 ? radius : -radius) * (i % 2 == 0 ? std::cos(angle) : std::sin(angle));
}

template <class T>
void check_definitions(const up::Queue& q) {
  using Limits = std::numeric_limits<T>;
  constexpr std::size_t kFew = 1001;
  for (const U64 first : {U64{0}, (U64{1} << 34) - 501, UINT64_MAX - 502}) {
    const auto each = [&](auto f) { return tabulate(kFew, [&](std::size_t i) { return f(kSeed, first + i); }); };
    const auto uniform = each([](U64 /*seed*/, U64 i) {
      return std::ldexp(static_cast<T>(word_at<T>(i, 0) >> (8 * sizeof(T) - Limits::digits)), -Limits::digits);
    });
    EXPECT_TRUE(same(drawn(q, kUniform<T>, kSeed, first, kFew), uniform));
    EXPECT_TRUE(same(each(kUniform<T>), uniform));

    const auto normal = each(kNormal<T>);
    EXPECT_TRUE(same(drawn(q, kNormal<T>, kSeed, first, kFew), normal));
    for (std::size_t i = 0; i < kFew; ++i) {
      ASSERT_LT(std::abs(normal[i] - defined_normal<T>(first + i)), 8 * Limits::epsilon()) << "at " << first + i;
    }
  }
}

/// The mean of the terms, in standard errors from 0.
template <class Term>
double score(Term term) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < kCount; ++i) {
    const double value = term(i);
    sum += value;
    squares += value * value;
  }
  return std::abs(sum) / std::sqrt(squares);
}

/// Checks the first four moments, and Pearson's statistic over bins of equal chance.
template <class Cdf>
void check_distribution(const std::vector<double>& x, const std::array<double, 4>& moments, Cdf cdf) {
  std::vector<double> powers = x;
  for (const double moment : moments) {
    EXPECT_LT(score([&](std::size_t i) { return std::exchange(powers[i], powers[i] * x[i]) - moment; }), 5);
  }
  constexpr std::size_t kBins = 512;
  constexpr double kExpected = double{kCount} / kBins;
  std::vector<double> counts(kBins);
  for (const double value : x) ++counts.at(static_cast<std::size_t>(cdf(value) * kBins));
  double statistic = 0;
  for (const double count : counts) statistic += (count - kExpected) * (count - kExpected) / kExpected;
  EXPECT_NEAR(statistic, kBins - 1, 5 * std::sqrt(2.0 * kBins));
}

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

template <class T>
void check_statistics(const up::Queue& q) {
  constexpr std::size_t kLags = 5;
  // Uniform and then normal numbers, from each of two neighbouring seeds.
  std::vector<std::vector<double>> streams;
  for (const U64 seed : {0U, 1U}) {
    streams.push_back(converted<double>(drawn(q, kUniform<T>, seed, 0, kCount + kLags)));
    streams.push_back(converted<double>(drawn(q, kNormal<T>, seed, 0, kCount + kLags)));
  }
  const auto head = [&](std::size_t s) { return std::vector(streams[s].begin(), streams[s].end() - kLags); };
  check_distribution(head(0), {1 / 2.0, 1 / 3.0, 1 / 4.0, 1 / 5.0}, [](double x) { return x; });
  check_distribution(head(1), {0, 1, 0, 3}, normal_cdf);
  EXPECT_LT(score([&](std::size_t i) { return (std::abs(streams[1][i]) > 3 ? 1 : 0) - 2 * normal_cdf(-3); }), 5);

  // The squares would show a shared radius, which the numbers themselves do not.
  const auto centred = [&](std::size_t s, std::size_t i) { return streams[s][i] - (s % 2 == 0 ? 0.5 : 0); };
  const auto spread = [&](std::size_t s, std::size_t i) {
    return s % 2 == 0 ? centred(s, i) : streams[s][i] * streams[s][i] - 1;
  };
  for (std::size_t a = 0; a < 2; ++a) {
    for (std::size_t b = 0; b < streams.size(); ++b) {
      for (std::size_t lag = a == b ? 1 : 0; lag < kLags; ++lag) {
        SCOPED_TRACE(testing::Message() << "streams " << a << " and " << b << ", lag " << lag);
        EXPECT_LT(score([&](std::size_t i) { return centred(a, i) * centred(b, i + lag); }), 5);
        EXPECT_LT(score([&](std::size_t i) { return spread(a, i) * spread(b, i + lag); }), 5);
      }
    }
  }
}

DEVICE_TEST(Random, Float) {
  NEEDS_EXACT(q);
  check_definitions<float>(q);
  check_statistics<float>(q);
}

DEVICE_TEST(Random, Double) {
  NEEDS_EXACT(q);
  NEEDS_DOUBLE(q);
  check_definitions<double>(q);
  check_statistics<double>(q);
}

DEVICE_TEST(Random, NormalIsFiniteAtTheExtremeWords) {
  NEEDS_EXACT(q);
  // A search found these positions.
  constexpr U64 kLowest = 10'214'753'306;
  constexpr U64 kHighest = 13'894'884'580;
  ASSERT_EQ(word_at<float>(kLowest, 1), 0);
  ASSERT_EQ(word_at<float>(kHighest, 1), UINT32_MAX);
  const auto far = drawn(q, kNormal<float>, kSeed, kLowest, 2);
  EXPECT_NEAR(std::hypot(far[0], far[1]), std::sqrt(66 * std::numbers::ln2), 1e-5);
  EXPECT_EQ(drawn(q, kNormal<float>, kSeed, kHighest, 2), std::vector<float>(2));
}

template <class T>
void check_short_float(const up::Queue& q) {
  constexpr std::size_t kFew = 20'001;
  const auto exact = drawn(q, kUniform<float>, kSeed, 0, kFew);
  const auto cut = drawn(q, kUniform<T>, kSeed, 0, kFew);
  for (std::size_t i = 0; i < kFew; ++i) {
    const T above = T::from_bits(static_cast<U16>(cut[i].bits + 1));
    ASSERT_TRUE(cut[i] <= exact[i] && exact[i] < above) << "at " << i;
  }
  EXPECT_EQ(std::ranges::max(cut, {}, &T::bits), 1 - std::numeric_limits<T>::epsilon() / 2);
  EXPECT_EQ(cut[9], kUniform<T>(kSeed, 9));
  EXPECT_EQ(drawn(q, kNormal<T>, kSeed, 9, 1)[0], T(kNormal<float>(kSeed, 9)));
}

DEVICE_TEST(Random, ShortUniformsRoundDown) {
  NEEDS_EXACT(q);
  check_short_float<up::half>(q);
  check_short_float<up::bfloat16>(q);
}

}  // namespace
}  // namespace conformance
