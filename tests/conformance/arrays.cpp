// Arrays as items, and as fields of structs.

#include <algorithm>
#include <array>
#include <complex>
#include <tuple>
#include <type_traits>
#include <upsweep/complex.hpp>
#include <upsweep/reference.hpp>
#include <vector>

#include "support/bytes.hpp"

namespace conformance {
namespace {

namespace reference = up::reference;

using Triple = std::array<I32, 3>;
using Triples = std::vector<Triple>;
using Matrix = std::array<std::array<U32, 2>, 2>;

constexpr std::size_t kCount = 20'011;

// NOLINTBEGIN(modernize-avoid-c-arrays)
struct Corner {
  I16 x, y;
};
UPSWEEP_STRUCT(Corner, x, y);

struct Cell {
  Corner corners[2];
  I32 weights[2][3];
  std::array<std::complex<float>, 1> phases;
};
UPSWEEP_STRUCT(Cell, corners, weights, phases);

struct Entry {
  char name[300];
  I32 id;
};
UPSWEEP_STRUCT(Entry, name, id);
// NOLINTEND(modernize-avoid-c-arrays)

Triples triples(std::size_t count) {
  const auto parts = random_items<I32>(3 * count, 1, Data::whole);
  return tabulate(count, [&](std::size_t i) { return Triple{parts[3 * i] - 2, parts[3 * i + 1], -parts[3 * i + 2]}; });
}

DEVICE_TEST(Arrays, AreReadAndBuiltAsOnTheHost) {
  const Triples items = triples(kCount);
  const auto f = [offset = Triple{10, 20, 30}](auto a) {
    const auto [first, second, third] = a;
    for (auto& element : a) element *= 2;
    for (std::size_t i = 0; i < a.size(); ++i) a[i] += offset[i];
    return std::array{a[2] + first, a.front() - second, std::get<1>(a) * third};
  };
  const auto x = q.upload(items);
  up::map(q, x, x, f);
  EXPECT_EQ(q.download(x), tabulate(kCount, [&](std::size_t i) { return f(items[i]); }));
}

DEVICE_TEST(Arrays, ConvertByElementAndMeetTuples) {
  const auto x = q.allocate<Triple>(2);
  const auto a = q.upload<I32>({1, 2});
  up::fill(q, x, std::array{1.5F, 2.5F, 3.5F});
  EXPECT_EQ(q.download(x), Triples(2, {1, 2, 3}));
  up::map(q, up::zip(a, a * 2, a > 1), x);
  EXPECT_EQ(q.download(x), (Triples{{1, 2, 0}, {2, 4, 1}}));
  up::map(q, x, up::zip(up::discard, a, up::discard));
  EXPECT_EQ(q.download(a), (std::vector{2, 4}));
  up::for_each(q, 2, [&](auto i) { up::store(x, 1 - i, up::make<Triple>(a[i], 0.5F, 7)); });
  EXPECT_EQ(q.download(x), (Triples{{4, 0, 7}, {2, 0, 7}}));
}

DEVICE_TEST(Arrays, InBranchesLoopsAndScalars) {
  const auto x = q.upload<Triple>({{1, 2, 3}, {40, 5, 6}});
  const up::Scalar<Triple> greatest = up::reduce(q, x, up::max, Triple{0, 9, 0});
  EXPECT_EQ(greatest.get(), (Triple{40, 9, 6}));
  const auto results = up::transform(up::iota<I32>(4), [&](auto i) {
    const auto start = up::select(i == 3, greatest, x.at_or(i, Triple{7, 8, 9}));
    auto grown =
        up::loop(start, [](auto a) { return a[0] < 5; }, [](auto a) { return std::array{a[1], a[2], a[1] + a[2]}; });
    return up::cond(i == 1, [] { return Triple{}; }, [&] { return grown; });
  });
  EXPECT_EQ(items_in(q, results), (Triples{{5, 8, 13}, {0, 0, 0}, {7, 8, 9}, {40, 9, 6}}));
}

DEVICE_TEST(Arrays, WidenAsTuplesDo) {
  const auto pixels = q.upload(std::vector<std::array<U8, 3>>(3, {200, 100, 1}));
  EXPECT_EQ(up::reduce(q, pixels).get(), (std::array<U64, 3>{600, 300, 3}));
  static_assert(std::is_same_v<decltype(up::reduce(q, pixels, up::min).get()), std::array<U8, 3>>);
  const auto sums = q.allocate<Triple>(3);
  up::exclusive_scan(q, pixels, sums);
  EXPECT_EQ(q.download(sums), (Triples{{0, 0, 0}, {200, 100, 1}, {400, 200, 2}}));
}

DEVICE_TEST(Arrays, AMatrixProductFollowsTheTree) {
  const auto product = [](auto a, auto b) {
    auto c = a;
    for (std::size_t i = 0; i < 2; ++i) {
      for (std::size_t j = 0; j < 2; ++j) c[i][j] = a[i][0] * b[0][j] + a[i][1] * b[1][j];
    }
    return c;
  };
  const auto terms = random_items<U32>(kCount);
  const auto items = tabulate(kCount, [&](std::size_t i) { return Matrix{{{terms[i], 1}, {1, 0}}}; });
  const Matrix unit{{{1, 0}, {0, 1}}};
  const auto x = q.upload(items);
  up::exclusive_scan(q, x, x, product, unit);
  EXPECT_EQ(q.download(x), reference::exclusive_scan(items, product, unit));
}

DEVICE_TEST(Arrays, AreKeysThatCompareInOrder) {
  Triples items = triples(kCount);
  const auto x = q.upload(items);
  up::sort(q, x, x);
  const Triples by_reference = reference::sort(items);
  std::ranges::sort(items);
  EXPECT_EQ(q.download(x), items);
  EXPECT_EQ(by_reference, items);
  EXPECT_EQ(items_in(q, up::lower_bound(x, x))[999], std::ranges::find(items, items[999]) - items.begin());
  EXPECT_EQ(up::reduce(q, up::by_key(up::iota(kCount), x), up::discard).get(), 64);
}

DEVICE_TEST(Arrays, AsFieldsOfAnyDepth) {
  const Cell cell{{{1, 2}, {3, 4}}, {{5, 6, 7}, {8, 9, 10}}, {{{11, 12}}}};
  const auto cells = q.upload(std::vector(2, cell));
  up::map(q, up::zip(cells, up::iota(2)), cells, [&](auto c, auto i) {
    c.corners[1].y += c.weights[1][2];
    const auto made = up::make<Cell>(c.corners, std::tuple(c.weights[1], std::tuple(0, c.corners[0].x, 2)), c.phases);
    return up::select(i == 0, made, up::make<Cell>(cell.corners, cell.weights, std::array{c.phases[0] * 2}));
  });
  const std::vector<Cell> want{{{{1, 2}, {3, 14}}, {{8, 9, 10}, {0, 1, 2}}, {{{11, 12}}}},
                               {{{1, 2}, {3, 4}}, {{5, 6, 7}, {8, 9, 10}}, {{{22, 24}}}}};
  EXPECT_TRUE(same_bytes(q.download(cells), want));
  EXPECT_TRUE(same_bytes(std::vector{up::reduce(q, cells).get()},
                         {{{{2, 4}, {6, 18}}, {{13, 15, 17}, {8, 10, 12}}, {{{33, 36}}}}}));
  up::sort(q, cells, cells, [](auto c) { return c.weights; });
  EXPECT_TRUE(same_bytes(q.download(cells), reversed(want)));
}

DEVICE_TEST(Arrays, OfHundredsOfElements) {
  const auto entries = q.upload<Entry>({{"pear", 1}, {"peach", 2}, {"apple", 3}});
  const auto ids = q.allocate<I32>(3);
  up::map(q, entries, ids, [](auto entry) { return entry.id + entry.name[4] + entry.name.back(); });
  EXPECT_EQ(q.download(ids), (std::vector{1, 2 + 'h', 3 + 'e'}));
}

}  // namespace
}  // namespace conformance
