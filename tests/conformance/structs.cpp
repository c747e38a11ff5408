// The user's own structs as items.

#include <algorithm>
#include <cstring>
#include <tuple>

#include "support/exact.hpp"
#include "support/segments.hpp"

// This one is registered from the global namespace.
// NOLINTBEGIN(misc-use-internal-linkage)
namespace elsewhere {

struct Colour {
  std::uint8_t r, g, b;
};

}  // namespace elsewhere

UPSWEEP_STRUCT(elsewhere::Colour, r, g, b);
// NOLINTEND(misc-use-internal-linkage)

namespace conformance {
namespace {

using elsewhere::Colour;

/// It has padding between its fields and after them, and they are registered out of order.
struct Particle {
  U8 kind;
  float x;
  I64 id;
  Colour colour;
  I16 charge;
};
UPSWEEP_STRUCT(Particle, id, kind, x, colour, charge);

struct Step {
  U32 scale, shift, count;
};
UPSWEEP_STRUCT(Step, scale, shift, count);

/// Longer than a vector, and no multiple of one.
struct Five {
  U32 a, b, c, d, e;
};
UPSWEEP_STRUCT(Five, a, b, c, d, e);

struct ThreeVectors {
  U64 a, b, c, d, e, f;
};
UPSWEEP_STRUCT(ThreeVectors, a, b, c, d, e, f);

struct Complex {
  float re, im;
};
UPSWEEP_STRUCT(Complex, re, im);

/// z -> a z + b, in complex numbers.
struct Similarity {
  float ar, ai, br, bi;
};
UPSWEEP_STRUCT(Similarity, ar, ai, br, bi);

constexpr std::size_t kCount = 20'011;

/// A buffer's bytes are compared, so the padding must be zeros.
void set(Particle& p, I64 id, U8 kind, float x, Colour colour, I16 charge) {
  std::memset(&p, 0, sizeof p);
  std::tie(p.id, p.kind, p.x, p.colour, p.charge) = std::tuple(id, kind, x, colour, charge);
}

std::vector<Particle> particles(std::size_t count) {
  const auto bits = random_items<I64>(count);
  std::vector<Particle> all(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto byte = [&](int at) { return static_cast<U8>(bits[i] >> at); };
    set(all[i], bits[i], byte(3), byte(11), {byte(17), byte(25), byte(33)}, static_cast<I16>(bits[i] >> 40));
  }
  return all;
}

DEVICE_TEST(Structs, MapInPlaceBackwardsAndMisaligned) {
  for (const std::size_t skipped : Sizes{0, 1}) {
    auto items = particles(kCount);
    const auto all = q.upload(items);
    const auto part = up::reverse(all.slice(skipped, kCount - 3));
    up::map(q, up::zip(part, up::iota<I16>(part.size())), part, [](auto p, auto i) {
      p.colour.g += p.kind;
      return up::make<Particle>(p.id ^ 5, p.colour.r, p.x * 2, p.colour, i);
    });
    for (std::size_t i = 0; i < kCount - 3; ++i) {
      Particle& p = items[skipped + kCount - 4 - i];
      set(p, p.id ^ 5, p.colour.r, p.x * 2, {p.colour.r, static_cast<U8>(p.colour.g + p.kind), p.colour.b},
          static_cast<I16>(i));
    }
    EXPECT_TRUE(same(bytes_of(q.download(all)), bytes_of(items)));
  }
}

DEVICE_TEST(Structs, OfThreeBytesToAndFromSeparateBuffers) {
  const auto items = random_items<U8>(kCount);
  const auto x = q.upload(items);
  const auto colours = q.allocate<Colour>(kCount);
  const Guarded<U8> red(q, kCount);
  const Guarded<I32> blue(q, kCount);
  up::map(q, up::zip(x, x + 1, 2 * x), colours);
  up::map(q, colours, up::zip(red.buffer(), up::discard, blue.buffer()));
  EXPECT_TRUE(red.holds(items));
  EXPECT_TRUE(blue.holds(tabulate(kCount, [&](std::size_t i) { return 2 * items[i] % 256; })));
  EXPECT_EQ(q.download(colours).back().g, static_cast<U8>(items.back() + 1));
}

DEVICE_TEST(Structs, GatherSelectAndStore) {
  const auto items = particles(kCount);
  const auto x = q.upload(items);
  const auto y = q.allocate<Particle>(kCount);
  const Particle last = particles(3)[2];
  up::for_each(q, kCount,
               [&](auto i) { up::store(y, kCount - 1 - i, up::select(x[i].kind < 99, x[i], x.at_or(i + 1, last))); });
  std::vector<Particle> want(kCount);
  for (std::size_t i = 0; i < kCount; ++i) {
    const Particle& next = i + 1 < kCount ? items[i + 1] : last;
    const Particle& p = items[i].kind < 99 ? items[i] : next;
    set(want[kCount - 1 - i], p.id, p.kind, p.x, p.colour, p.charge);
  }
  EXPECT_TRUE(same(bytes_of(q.download(y)), bytes_of(want)));
}

// On the host too: `make` gives a plain struct for plain numbers.
constexpr auto kThen = [](auto a, auto b) {
  return up::make<Step>(a.scale * b.scale, kMix(a.shift, b.shift), a.count + b.count);
};

DEVICE_TEST(Structs, AsAccumulatorInitAndScalar) {
  const auto noise = random_items<U32>(kManyTiles, 1, Data::factors);
  const auto items = tabulate(kManyTiles, [&](std::size_t i) { return Step{noise[i], noise[i] >> 7, 1}; });
  const auto x = q.upload(items);
  const up::Scalar<Step> total = up::reduce(q, x, kThen, Step{3, 4, 5});
  const Step want = reference::reduce(items, kThen, Step{3, 4, 5});
  EXPECT_TRUE(same(bytes_of(std::vector{total.get()}), bytes_of(std::vector{want})));

  up::exclusive_scan(q, x, x, kThen, total);
  EXPECT_TRUE(same(bytes_of(q.download(x)), bytes_of(reference::exclusive_scan(items, kThen, want))));
}

// The operator neither commutes nor associates.
DEVICE_TEST(Structs, FollowTheTreeInPlaceAndBackwards) {
  const auto mix = [](auto p, auto r) {
    return up::make<Step>(3U * p.scale + r.shift, 5U * p.shift + r.count, p.count - r.scale);
  };
  const auto noise = random_items<U32>(kManyTiles + 2);
  auto items = tabulate(kManyTiles, [&](std::size_t i) { return Step{noise[i], noise[i + 1], noise[i + 2]}; });
  const auto x = q.upload(items);
  EXPECT_TRUE(
      same(bytes_of(std::vector{up::reduce(q, x, mix).get()}), bytes_of(std::vector{reference::reduce(items, mix)})));

  up::exclusive_scan(q, x, x, mix, Step{3, 4, 5});
  items = reference::exclusive_scan(items, mix, Step{3, 4, 5});
  ASSERT_TRUE(same(bytes_of(q.download(x)), bytes_of(items)));

  up::inclusive_scan(q, up::reverse(x), up::reverse(x), mix);
  std::ranges::reverse(items);
  items = reference::inclusive_scan(items, mix);
  std::ranges::reverse(items);
  EXPECT_TRUE(same(bytes_of(q.download(x)), bytes_of(items)));
}

template <class T, class Op>
void expect_each_line_scanned(const up::Queue& q, const Op& mix) {
  for (const Segments& lines : {Segments::rows(1, 70'001), Segments::rows(1, 33), Segments::rows(301, 37),
                                Segments::rows(3, 9001), Segments::columns(1001, 37)}) {
    std::vector<T> items(lines.size() + 1);
    std::memcpy(items.data(), random_items<U8>(sizeof(T) * items.size()).data(), sizeof(T) * items.size());
    const auto all = q.upload(items);
    const auto x = all.slice(0, lines.size());
    lines.count() == 1 ? up::inclusive_scan(q, x, x, mix) : up::inclusive_scan(q, lines.lines(x), x, mix);
    std::ranges::copy(lines.expected(Form::inclusive, std::vector(items.begin(), items.end() - 1), mix), items.begin());
    EXPECT_TRUE(same(bytes_of(q.download(all)), bytes_of(items))) << lines.describe();
  }
}

DEVICE_TEST(Structs, OfTwentyBytesFollowTheTreeOfEachLine) {
  expect_each_line_scanned<Five>(
      q, [](auto p, auto r) { return up::make<Five>(3U * p.a + r.b, p.b - r.c, p.c + r.d, p.d ^ r.e, p.e + r.a); });
}

DEVICE_TEST(Structs, OfThreeVectorsFollowTheTreeOfEachLine) {
  expect_each_line_scanned<ThreeVectors>(q, [](auto p, auto r) {
    return up::make<ThreeVectors>(3U * p.a + r.b, p.b - r.c, p.c + r.d, p.d ^ r.e, p.e + r.f, p.f - r.a);
  });
}

DEVICE_TEST(Structs, InRaggedSegmentsAtAnyAlignment) {
  const Segments segments = Segments::by_offsets(skewed_lengths(3000));
  std::vector<Particle> items = particles(segments.size() + 1);
  const auto x = q.upload(items);
  const auto y = q.allocate<Particle>(segments.count() + 1);
  const auto offsets = q.upload(segments.offsets());
  const auto later = [](const auto& /*left*/, const auto& right) { return right; };
  for (const std::size_t first : Sizes{0, 1}) {
    const auto out = y.slice(first, segments.count());
    up::reduce(q, up::by_offsets(x.slice(first, segments.size()), offsets), out, later, items[0]);
    std::vector<Particle> want(segments.count());
    for (std::size_t s = 0; s < want.size(); ++s)
      std::memcpy(&want[s], &items[segments.length(s) == 0 ? 0 : first + segments.bounds()[s + 1] - 1], sizeof want[s]);
    EXPECT_TRUE(same(bytes_of(q.download(out)), bytes_of(want))) << first;
  }
}

DEVICE_TEST(Structs, BuiltInOperatorsWorkFieldByFieldOnRows) {
  const auto x = q.upload(tabulate(600, [](std::size_t i) { return Step{static_cast<U32>(i), 2, 1}; }));
  const auto sums = q.allocate<Step>(2);
  up::reduce(q, up::rows(x, 300), sums);
  EXPECT_TRUE(same(bytes_of(q.download(sums)), bytes_of(std::vector<Step>{{44'850, 600, 300}, {134'850, 600, 300}})));
  EXPECT_EQ(up::reduce(q, x.slice(0, 0), up::min).get().count, UINT32_MAX);
}

DEVICE_TEST(Structs, AsKeysAndAsALoopsState) {
  const auto keys = q.upload<Colour>({{1, 2, 3}, {1, 2, 3}, {1, 2, 4}, {0, 2, 4}, {0, 2, 4}, {0, 2, 4}});
  const Guarded<U32> y(q, 6);
  const auto powers = up::transform(up::iota<U32>(6), [](auto i) {
    return up::loop(
               Step{1, 0, 0}, [&](auto s) { return s.count < i; },
               [](auto s) { return up::make<Step>(2 * s.scale, 0, s.count + 1); })
        .scale;
  });
  up::inclusive_scan(q, up::by_key(powers, keys), y.buffer());
  EXPECT_TRUE(y.holds({1, 3, 4, 8, 24, 56}));
}

// Processors have one instruction for these products and sums, which rounds once where they round twice.
DEVICE_TEST(Structs, AComplexProductFusesNothing) {
  NEEDS_EXACT(q);
  const auto parts = random_items<float>(kCount + 3);
  const auto a = tabulate(kCount, [&](std::size_t i) { return Complex{parts[i], parts[i + 1]}; });
  const auto b = tabulate(kCount, [&](std::size_t i) { return Complex{parts[i + 2], parts[i + 3]}; });
  const auto out = q.allocate<Complex>(kCount);
  up::map(q, up::zip(q.upload(a), q.upload(b)), out,
          [](auto x, auto y) { return up::make<Complex>(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re); });
  const auto rounded = [](float product) {
    const volatile float kept = product;
    return kept;
  };
  const auto want = tabulate(kCount, [&](std::size_t i) {
    return Complex{rounded(a[i].re * b[i].re) - rounded(a[i].im * b[i].im),
                   rounded(a[i].re * b[i].im) + rounded(a[i].im * b[i].re)};
  });
  EXPECT_EQ(bytes_of(q.download(out)), bytes_of(want));
}

DEVICE_TEST(Structs, AComplexOperatorFusesNothing) {
  NEEDS_EXACT(q);
  const auto then = [](auto p, auto r) {
    return up::make<Similarity>(p.ar * r.ar - p.ai * r.ai, p.ar * r.ai + p.ai * r.ar, p.br * r.ar - p.bi * r.ai + r.br,
                                p.br * r.ai + p.bi * r.ar + r.bi);
  };
  const auto items = tabulate(kCount, [](std::size_t i) {
    const auto angle = static_cast<float>(i);
    return Similarity{up::cos(angle), up::sin(angle), 1, angle};
  });
  const auto want = reference::inclusive_scan(items, then);
  const auto x = q.upload(items);
  EXPECT_TRUE(same(bytes_of(std::vector{up::reduce(q, x, then).get()}), bytes_of(std::vector{want.back()})));
  up::inclusive_scan(q, x, x, then);
  EXPECT_TRUE(same(bytes_of(q.download(x)), bytes_of(want)));
}

}  // namespace
}  // namespace conformance
