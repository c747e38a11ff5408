// `totals`, which must give the bits of the separate calls, whether or not it is fused.

#include <cmath>
#include <upsweep/reference.hpp>
#include <utility>
#include <vector>

#include "support/folds.hpp"
#include "support/refusals.hpp"

namespace conformance {
namespace {

struct Shape {
  std::size_t height;
  std::size_t length;

  [[nodiscard]] std::size_t size() const { return height * length; }
};

/// A lane's own row, a few lanes', a warp's, a block's and one that is walked; aligned or not, whole or not.
std::vector<Shape> shapes() {
  std::vector<Shape> all = {{1001, 3}, {301, 128}, {67, 197}, {21, 1000}, {5, 5000}, {3, 50'257}};
  if (!is_full_run()) return all;
  for (const std::size_t length :
       {1,    2,    4,    7,    8,      9,      12,     32,     33,      100,     512,    1023,
        1024, 1025, 1028, 4096, 16'384, 32'768, 32'772, 65'535, 100'000, 262'144, 300'001}) {
    all.push_back({length < 100'000 ? 300'000 / length : 70, length});
    all.push_back({1, length});
  }
  return all;
}

/// The reference's reduce of each row, at each item of that row.
template <class T, class... Rest>
auto spread_totals(const std::vector<T>& items, std::size_t length, const Rest&... rest) {
  const auto totals = tabulate(items.size() / length, [&](std::size_t row) {
    return up::reference::reduce(std::span(items).subspan(row * length, length), rest...);
  });
  return tabulate(items.size(), [&](std::size_t i) { return totals[i / length]; });
}

std::vector<float> softmax_of(const std::vector<float>& items, std::size_t length) {
  const auto maxima = spread_totals(items, length, up::reference::max);
  const auto weights = tabulate(items.size(), [&](std::size_t i) { return up::exp(items[i] - maxima[i]); });
  const auto sums = spread_totals(weights, length);
  return tabulate(items.size(), [&](std::size_t i) { return weights[i] / sums[i]; });
}

auto weights_of(const auto& x, std::size_t length) {
  return up::exp(x - up::per_row(up::totals(up::rows(x, length), up::max), length));
}

auto softmax(const auto& x, std::size_t length) {
  const auto weights = weights_of(x, length);
  return weights / up::per_row(up::totals(up::rows(weights, length)), length);
}

std::vector<float> logits(std::size_t count) {
  const auto bits = random_items<U16>(count);
  return tabulate(count, [&](std::size_t i) { return static_cast<float>(bits[i]) / 4096; });
}

DEVICE_TEST(Totals, MakeASoftmaxInPlace) {
  NEEDS_EXACT(q);
  for (const Shape shape : shapes()) {
    const auto items = logits(shape.size());
    const auto x = Guarded<float>::copy_of(q, items);
    up::map(q, softmax(x.buffer(), shape.length), x.buffer());
    EXPECT_TRUE(x.holds(softmax_of(items, shape.length))) << shape.length;
  }
}

DEVICE_TEST(Totals, AreOneKernelWithTheirMap) {
  const auto x = q.upload(logits(std::size_t{64} * 36));
  const std::size_t before = q.device().statistics().kernels;
  up::map(q, softmax(x * up::constant<77>, 36), x);
  EXPECT_EQ(q.device().statistics().kernels - before, 1U);
}

DEVICE_TEST(Totals, TakeAnyOperatorWithItsInit) {
  for (const Shape shape : shapes()) {
    const std::size_t n = shape.length;
    const auto a = random_items<U32>(shape.size(), 1, Data::factors);
    const auto b = random_items<U32>(shape.size(), 2);
    const std::tuple<U32, U32> init(3, 5);
    const auto totals = up::totals(up::rows(up::zip(q.upload(a), q.upload(b)), n), kAffine, init);
    const Guarded<U32> y(q, shape.size());
    up::map(q, up::zip(up::per_row(totals, n), up::iota<U32>(shape.size())), y.buffer(),
            [](auto total, auto i) { return std::get<1>(total) + i; });
    const auto want = spread_totals(zipped(a, b), n, kAffine, init);
    EXPECT_TRUE(y.holds(tabulate(want.size(), [&](std::size_t i) {
      return std::get<1>(want[i]) + static_cast<U32>(i);
    }))) << n;
  }
}

DEVICE_TEST(Totals, MakeALayerNormOfHalves) {
  NEEDS_EXACT(q);
  for (const Shape shape : {Shape{33, 768}, Shape{9, 2500}}) {
    const std::size_t n = shape.length;
    const auto halves = converted<up::half>(logits(shape.size()));
    const auto gains = logits(n);
    const auto count = static_cast<float>(n);
    const auto x = q.upload(halves);
    const auto centred = x - up::per_row(up::totals(up::rows(x, n)) / count, n);
    const auto scale = 1 / up::sqrt(up::totals(up::rows(centred * centred, n)) / count + 1e-5F);
    const Guarded<float> y(q, shape.size());
    up::map(q, centred * up::per_row(scale, n) * up::per_column(q.upload(gains), shape.height), y.buffer());

    const auto items = converted<float>(halves);
    const auto sums = spread_totals(items, n);
    const auto apart = tabulate(items.size(), [&](std::size_t i) { return items[i] - sums[i] / count; });
    const auto squares = spread_totals(tabulate(items.size(), [&](std::size_t i) { return apart[i] * apart[i]; }), n);
    EXPECT_TRUE(y.holds(tabulate(items.size(), [&](std::size_t i) {
      return apart[i] * (1 / std::sqrt(squares[i] / count + 1e-5F)) * gains[i % n];
    }))) << n;
  }
}

DEVICE_TEST(Totals, GiveAResultForEachRow) {
  NEEDS_EXACT(q);
  for (const Shape shape : {Shape{301, 24}, Shape{4, 3001}}) {
    const std::size_t n = shape.length;
    const auto items = logits(shape.size());
    const auto maxima = spread_totals(items, n, up::reference::max);
    const auto sums =
        spread_totals(tabulate(items.size(), [&](std::size_t i) { return up::exp(items[i] - maxima[i]); }), n);
    const auto x = q.upload(items);
    const auto top = up::totals(up::rows(x, n), up::max);
    const auto weights = up::rows(up::exp(x - up::per_row(top, n)), n);

    const Guarded<float> y(q, shape.height);
    up::reduce(q, weights, y.buffer());
    EXPECT_TRUE(y.holds(tabulate(shape.height, [&](std::size_t row) { return sums[row * n]; })));
    up::map(q, up::totals(weights) + top + y.buffer(), y.buffer());
    EXPECT_TRUE(y.holds(
        tabulate(shape.height, [&](std::size_t row) { return sums[row * n] + maxima[row * n] + sums[row * n]; })));
  }
}

DEVICE_TEST(Totals, AreAnInputOfAnyCall) {
  constexpr std::size_t kHeight = 50;
  constexpr std::size_t kLength = 30;
  const auto items = random_items<U32>(kHeight * kLength);
  const auto maxima = spread_totals(items, kLength, up::reference::max);
  const auto gaps = tabulate(items.size(), [&](std::size_t i) { return maxima[i] - items[i]; });
  auto of_rows = tabulate(kHeight, [&](std::size_t row) { return maxima[row * kLength]; });
  const auto x = Guarded<U32>::copy_of(q, items);
  const auto top = up::totals(up::rows(x.buffer(), kLength), up::max);
  const auto gap = up::per_row(top, kLength) - x.buffer();

  EXPECT_EQ(up::reduce(q, gap).get(), up::reference::reduce<U64>(gaps));
  const Guarded<U32> y(q, kHeight);
  up::map(q, up::reverse(top), y.buffer());
  EXPECT_TRUE(y.holds(reversed(of_rows)));
  up::sort(q, top, y.buffer());
  std::ranges::sort(of_rows);
  EXPECT_TRUE(y.holds(of_rows));
  up::inclusive_scan(q, gap, x.buffer(), up::bit_xor);
  EXPECT_TRUE(x.holds(up::reference::inclusive_scan(gaps, std::bit_xor<>())));
}

// A fused kernel would write one row over another that it has yet to total.
DEVICE_TEST(Totals, ComeBeforeAnythingIsWritten) {
  constexpr std::size_t kHeight = 3000;
  constexpr std::size_t kLength = 16;
  const auto items = random_items<U32>(kHeight * kLength);
  const auto x = Guarded<U32>::copy_of(q, items);
  up::map(q, up::per_row(up::totals(up::rows(up::reverse(x.buffer()), kLength), up::max), kLength), x.buffer());
  EXPECT_TRUE(x.holds(spread_totals(reversed(items), kLength, up::reference::max)));
}

DEVICE_TEST(Totals, OfColumnsAndExactSums) {
  const auto x = q.upload<float>({1e30F, 1, -1e30F, 2, 3, 4});
  const Guarded<float> y(q, 6);
  up::map(q, up::per_row(up::totals(up::rows(x, 3), up::exact_sum), 3), y.buffer());
  EXPECT_TRUE(y.holds({1, 1, 1, 9, 9, 9}));
  up::map(q, up::per_column(up::totals(up::columns(x, 3), up::min), 2), y.buffer());
  EXPECT_TRUE(y.holds({2, 1, -1e30F, 2, 1, -1e30F}));
}

DEVICE_TEST(Totals, OfEmptyLinesAreTheirSeeds) {
  const auto lines = up::columns(q.allocate<float>(0), 3);
  const Guarded<float> y(q, 3);
  up::map(q, up::totals(lines) + up::totals(lines, up::plus, 5.0F) + up::totals(lines, up::exact_sum), y.buffer());
  EXPECT_TRUE(y.holds({5, 5, 5}));
}

DEVICE_TEST(Totals, ReportOnlyTheBadReadsOfRealItems) {
  const auto table = q.upload<U32>({7, 8, 9});
  const auto look_up = [&](const up::Buffer<U32>& keys) {
    return up::per_row(up::totals(up::rows(up::transform(keys, [&](auto key) { return table[key - 1]; }), 3), up::max),
                       3);
  };
  const Guarded<U32> y(q, 6);
  up::map(q, look_up(q.upload<U32>({1, 2, 1, 3, 1, 1})), y.buffer());
  EXPECT_TRUE(y.holds({8, 8, 8, 9, 9, 9}));
  EXPECT_TRUE(fails_at_the_wait(q, up::Errc::out_of_range, y,
                                [&] { up::map(q, look_up(q.upload<U32>({1, 2, 1, 4, 1, 1})), y.buffer()); }));
}

DEVICE_TEST(Totals, RefuseBadShapes) {
  const Refusals r{q};
  const auto spread = [&](std::size_t length, std::size_t times) {
    up::map(q, r.x + up::per_row(up::totals(up::rows(r.x, length), up::max), times), r.y);
  };
  EXPECT_TRUE(r.refuses({"map", "sizes differ"}, [&] { spread(10, 20); }));
  EXPECT_TRUE(r.refuses({"map", "does not divide"}, [&] { spread(48, 50); }));
  EXPECT_TRUE(r.refuses({"map", "does not divide"}, [&] { up::map(q, up::totals(up::rows(r.x, 0)), up::discard); }));
  up::map(q, up::per_row(up::totals(up::rows(r.x.slice(0, 0), 5)), 5), r.y.slice(0, 0));
  EXPECT_TRUE(r.second.is_untouched());
}

}  // namespace
}  // namespace conformance
