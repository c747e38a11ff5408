// Reduce and scan over tuples: pairs, mixed widths, nested, and about 100 bytes wide.

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

DEVICE_TEST(Tuples, OperandsKeepTheirSides) {
  const auto in = up::zip(q.upload({2U, 3U}), q.upload({1U, 5U}));
  const Guarded<U32> scales(q, 2);
  const Guarded<U32> offsets(q, 2);
  up::inclusive_scan(q, in, up::zip(scales.buffer(), offsets.buffer()), kAffine);
  EXPECT_TRUE(scales.holds({2, 6}));
  EXPECT_TRUE(offsets.holds({1, 8}));
  EXPECT_TRUE(up::reduce(q, in, kAffine).get() == std::tuple(6U, 8U));
}

DEVICE_TEST(Tuples, AffinePairsOfFloat) {
  NEEDS_EXACT(q);
  const Cases all = cases(all_forms(), boundary_sizes());
  const auto scales = random_items<float>(longest(all), 1, Data::factors);
  const auto offsets = random_items<float>(longest(all), 2);
  const std::tuple init(0.5F, 3.0F);
  const auto want = column<1>(prefixes(init, reference::inclusive_scan(zipped(scales, offsets), kAffine, init)));
  const auto a = q.upload(scales);
  const auto b = q.upload(offsets);
  EXPECT_TRUE(folds_to(q, all, want, [&](Case c, const up::Buffer<float>& out) {
    fold(q, c.form, up::zip(a.slice(0, c.count), b.slice(0, c.count)), up::zip(up::discard, out), kAffine, init);
  }));
}

DEVICE_TEST(Tuples, AHostScalarInATupleKeepsItsType) {
  NEEDS_EXACT(q);
  const float decay = 0.999F;
  const auto items = random_items<float>(kManyTiles);
  const Guarded<float> y(q, kManyTiles);
  const auto steps = up::transform(q.upload(items), [decay](auto v) { return std::tuple(decay, v); });
  up::inclusive_scan(q, steps, up::zip(up::discard, y.buffer()), kAffine);
  EXPECT_TRUE(y.holds(column<1>(reference::inclusive_scan(zipped(std::vector(kManyTiles, decay), items), kAffine))));
}

DEVICE_TEST(Tuples, MixedWidths) {
  // Each field feeds the next, and the operator's results narrow back to the fields' types.
  const auto op = [](auto left, auto right) {
    auto [a, b, c, d] = left;
    auto [e, f, g, h] = right;
    return std::tuple(a != e, b * 3 + f + a, c * 5 + g + b, d - h * 7 + (c > g));
  };
  const auto flags = random_items<bool>(kManyTiles, 1);
  const auto bytes = random_items<U8>(kManyTiles, 2);
  const auto longs = random_items<U64>(kManyTiles, 3);
  const auto shorts = random_items<I16>(kManyTiles, 4);
  const std::tuple init(true, U8{1}, U64{2}, I16{-3});
  const auto want = prefixes(init, reference::inclusive_scan(zipped(flags, bytes, longs, shorts), op, init));
  const std::tuple columns(column<0>(want), column<1>(want), column<2>(want), column<3>(want));
  const std::tuple in(q.upload(flags), q.upload(bytes), q.upload(longs), q.upload(shorts));

  for (const Case c : cases({Form::inclusive, Form::exclusive_and_total, Form::reduce}, boundary_sizes(kManyTiles))) {
    const Guarded<bool> w(q, c.outputs());
    const Guarded<U8> x(q, c.outputs());
    const Guarded<U64> y(q, c.outputs());
    const Guarded<I16> z(q, c.outputs());
    fold(q, c.form, std::apply([&](const auto&... parts) { return up::zip(parts.slice(0, c.count)...); }, in),
         up::zip(w.buffer(), x.buffer(), y.buffer(), z.buffer()), op, init);
    ASSERT_TRUE(w.holds_part_of(std::get<0>(columns), c.first_prefix())) << c.describe();
    ASSERT_TRUE(x.holds_part_of(std::get<1>(columns), c.first_prefix())) << c.describe();
    ASSERT_TRUE(y.holds_part_of(std::get<2>(columns), c.first_prefix())) << c.describe();
    ASSERT_TRUE(z.holds_part_of(std::get<3>(columns), c.first_prefix())) << c.describe();
  }
}

DEVICE_TEST(Tuples, NestedAndSelected) {
  const auto keys = random_items<I32>(kManyTiles, 1, Data::rising);
  const auto x = q.upload(keys);
  const auto in = up::zip(x, up::zip(up::iota<U32>(kManyTiles), up::cast<I8>(x)));
  const auto first_largest = [](auto a, auto b) { return up::select(std::get<0>(a) < std::get<0>(b), b, a); };
  const auto best = std::ranges::max_element(keys);
  EXPECT_TRUE(up::reduce(q, in, first_largest).get() ==
              std::tuple(*best, std::tuple(static_cast<U32>(best - keys.begin()), static_cast<I8>(*best))));
}

constexpr std::size_t kFields = 13;

/// The host's form of a tuple of 104 bytes.
struct Wide {
  std::array<U64, kFields> fields;
};

Wide combine_wide(const Wide& a, const Wide& b) {
  Wide result{};
  for (std::size_t f = 0; f < kFields; ++f) result.fields[f] = a.fields[(f + 1) % kFields] * 3 + b.fields[f];
  return result;
}

template <std::size_t... F>
void fold_wide(const up::Queue& q, Case c, const std::vector<up::Buffer<U64>>& in, const std::vector<Guarded<U64>>& out,
               std::index_sequence<F...>) {
  fold(
      q, c.form, up::zip(in[F].slice(0, c.count)...), up::zip(out[F].buffer()...),
      [](const auto& a, const auto& b) { return std::tuple(std::get<(F + 1) % kFields>(a) * 3 + std::get<F>(b)...); },
      std::tuple(U64{F}...));
}

DEVICE_TEST(Tuples, AHundredBytesWide) {
  constexpr std::size_t kCount = 70'001;
  std::vector<Wide> items(kCount);
  std::vector<up::Buffer<U64>> in;
  Wide init{};
  for (std::size_t f = 0; f < kFields; ++f) {
    const auto field = random_items<U64>(kCount, f);
    for (std::size_t i = 0; i < kCount; ++i) items[i].fields[f] = field[i];
    in.push_back(q.upload(field));
    init.fields[f] = f;
  }
  const auto rows = prefixes(init, reference::inclusive_scan(items, combine_wide, init));
  const auto want = tabulate(
      kFields, [&](std::size_t f) { return tabulate(rows.size(), [&](std::size_t i) { return rows[i].fields[f]; }); });

  const Sizes sizes = {0, 1, 31, 64, 255, 257, 1024, 2049, 8193, 32'768, kCount};
  for (const Case c : cases({Form::inclusive, Form::exclusive_and_total, Form::reduce}, sizes)) {
    std::vector<Guarded<U64>> out;
    while (out.size() < kFields) out.emplace_back(q, c.outputs());
    fold_wide(q, c, in, out, std::make_index_sequence<kFields>());
    for (std::size_t f = 0; f < kFields; ++f) {
      ASSERT_TRUE(out[f].holds_part_of(want[f], c.first_prefix())) << c.describe() << ", field " << f;
    }
  }
}

}  // namespace
}  // namespace conformance
