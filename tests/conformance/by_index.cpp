// Reduces and scans of the items, or the rows, that name each bin.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <tuple>
#include <vector>

#include "support/bins.hpp"

namespace conformance {
namespace {

constexpr std::array<Mixing, 4> kCalls = {
    {{Form::reduce, true}, {Form::inclusive, false}, {Form::exclusive, true}, {Form::inclusive, true}}};

DEVICE_TEST(ByIndex, FollowsTheTree) {
  for (const Sizes& counts : {Sizes{}, Sizes{0, 0}, Sizes{1}, Sizes{0, 70'001, 0}, Sizes(5000, 1), skewed_lengths(5000),
                              boundary_sizes(20'000)}) {
    const auto indices = scattered(counts);
    for (const Mixing call : kCalls) ASSERT_TRUE(bins_follow_the_tree(q, indices, counts.size(), call));
  }
}

// The sort takes only as many bits of an index as the bins need.
DEVICE_TEST(ByIndex, AnyNumberOfBinsFollowsTheTree) {
  for (const std::size_t bins : Sizes{1, 2, 255, 256, 257, 65'535, 65'536, 65'537, 1'000'003}) {
    ASSERT_TRUE(bins_follow_the_tree(q, random_indices(bins % 2 == 0 ? 3000 : kManyTiles, bins), bins, kCalls[0]));
  }
}

DEVICE_TEST(ByIndex, FloatSumsKeepTheirBitsAndTheSignOfZero) {
  NEEDS_EXACT(q);
  constexpr std::size_t kBins = 1000;
  const auto indices = random_indices(20'001, kBins - 1);
  auto items = random_items<float>(indices.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (indices[i] % 3 == 1) items[i] = -0.0F;
  }
  for (const Form form : {Form::reduce, Form::exclusive}) {
    const Guarded<float> y(q, form == Form::reduce ? kBins : items.size());
    fold(q, form, up::by_index(q.upload(items), q.upload(indices)), y.buffer(), up::plus);
    EXPECT_TRUE(y.holds(expected_by_index(form, items, indices, kBins, reference::plus)));
  }
}

// With many items to a bin, the CPU keeps each bin's tree as it goes.
DEVICE_TEST(ByIndex, FloatSumsOfFullBinsFollowTheTree) {
  NEEDS_EXACT(q);
  const Sizes counts = {0, 1, 15, 16, 17, 31, 32, 47, 48, 1023, 4096, 0, 70'001, 100};
  const auto indices = scattered(counts);
  auto items = random_items<float>(indices.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (indices[i] + 1 == counts.size()) items[i] = -0.0F;
  }
  const auto x = q.upload(items);
  const Guarded<float> first(q, counts.size());
  const Guarded<float> second(q, counts.size());
  up::reduce(q, up::by_index(up::zip(x, up::reverse(x)), q.upload(indices)), up::zip(first.buffer(), second.buffer()));
  EXPECT_TRUE(first.holds(reference::reduce_by_index(items, indices, counts.size())));
  EXPECT_TRUE(second.holds(reference::reduce_by_index(reversed(items), indices, counts.size())));

  NEEDS_DOUBLE(q);
  const auto wide = random_items<double>(indices.size());
  const Guarded<double> y(q, counts.size() - 1);
  up::reduce(q, up::by_index(q.upload(wide), q.upload(converted<I64>(indices))), y.buffer());
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"13"}, [&] { q.finish(); }));
  EXPECT_TRUE(y.holds_part_of(reference::reduce_by_index(wide, indices, counts.size()), 0));
}

/// Reduces items into each size of table, or into the next of them. The last bin but one stays empty.
template <class A, class T, class Op, class HostOp, class... Init>
void check_table(const up::Queue& q, std::size_t& turn, const std::vector<T>& items, Op op, HostOp host_op,
                 A of_nothing, Init... init) {
  const Sizes sizes = table_sizes();
  for (std::size_t i = 0; i < (tries_everything(q) ? sizes.size() : 1); ++i) {
    const std::size_t bins = sizes[turn++ % sizes.size()];
    auto indices = random_indices(items.size(), bins);
    std::ranges::replace(indices, bins - 2, 0);
    const Guarded<A> y(q, bins);
    up::reduce(q, up::by_index(q.upload(items), q.upload(indices)), y.buffer(), op, init...);
    EXPECT_TRUE(y.holds(reference::reduce_by_index<A>(items, indices, bins, host_op, of_nothing)))
        << ", in turn " << turn;
  }
}

constexpr std::size_t kItems = 40'001;

DEVICE_TEST(ByIndex, SumsOfIntegersWrapOrWiden) {
  std::size_t turn = 0;
  check_table(q, turn, random_items<I32>(kItems), up::plus, reference::plus, I32{0});
  check_table(q, turn, random_items<I32>(kItems), up::plus, reference::plus, I64{-9}, I64{-9});
  check_table(q, turn, random_items<U64>(kItems), up::plus, reference::plus, U64{0});
  if (!tries_everything(q)) return;
  check_table(q, turn, random_items<I8>(kItems), up::plus, reference::plus, I8{5}, I8{5});
  check_table(q, turn, random_items<U32>(kItems), std::plus{}, reference::plus, U64{0});
  check_table(q, turn, random_items<bool>(kItems), up::plus, reference::plus, U16{0});
  check_table(q, turn, random_items<U32>(kItems, 1, Data::factors), up::times, reference::times, U32{1});
}

DEVICE_TEST(ByIndex, ExtremesOfIntegersGiveAnEmptyBinTheIdentityOrInit) {
  std::size_t turn = 1;
  check_table(q, turn, random_items<I32>(kItems), up::max, reference::max, I32{INT32_MIN});
  check_table(q, turn, random_items<I16>(kItems), up::min, reference::min, I16{-77}, I16{-77});
  if (!tries_everything(q)) return;
  check_table(q, turn, random_items<U32>(kItems), up::min, reference::min, U32{UINT32_MAX});
  check_table(q, turn, random_items<I8>(kItems), up::max, reference::max, I8{INT8_MIN});
  check_table(q, turn, random_items<U8>(kItems), up::min, reference::min, U8{UINT8_MAX});
  check_table(q, turn, random_items<I64>(kItems), up::min, reference::min, I64{INT64_MAX});
}

DEVICE_TEST(ByIndex, ExtremesOfFloatsTakeNaNsAndOrderZeros) {
  NEEDS_EXACT(q);
  constexpr std::array kEdges = {0.0F, -0.0F, INFINITY, -INFINITY, 0x1p-149F, -0x1p-149F};
  auto items = random_items<float>(kItems);
  for (std::size_t i = 0; i < items.size(); i += 2) items[i] = kEdges[i / 2 % kEdges.size()];
  items[777] = NAN;
  items[20'001] = -NAN;
  std::size_t turn = 2;
  check_table(q, turn, items, up::max, reference::max, -INFINITY);
  check_table(q, turn, items, up::min, reference::min, 0.0F, 0.0F);

  const auto x = q.upload<float>({-0.0F, 0.0F, -0.0F, NAN, 1, -NAN, -1, -2, 0.0F});
  const auto bins = up::by_index(x, q.upload<U32>({0, 0, 1, 2, 2, 3, 3, 4, 5}));
  const Guarded<float> y(q, 7);
  up::reduce(q, bins, y.buffer(), up::max);
  EXPECT_TRUE(y.holds({0.0F, -0.0F, NAN, NAN, -2, 0.0F, -INFINITY}));
  up::reduce(q, bins, y.buffer(), up::min);
  EXPECT_TRUE(y.holds({-0.0F, -0.0F, NAN, NAN, -2, 0.0F, INFINITY}));
}

DEVICE_TEST(ByIndex, BitsAndTruth) {
  std::size_t turn = 0;
  check_table(q, turn, random_items<I16>(kItems, 1, Data::dense), up::bit_and, std::bit_and{}, I16{-1});
  check_table(q, turn, random_items<U64>(kItems), up::bit_xor, std::bit_xor{}, U64{3}, U64{3});
  check_table(q, turn, random_items<bool>(kItems, 1, Data::dense), up::logical_and, std::logical_and{}, true);
  if (!tries_everything(q)) return;
  check_table(q, turn, random_items<U32>(kItems, 1, Data::sparse), up::bit_or, std::bit_or{}, U32{0});
  check_table(q, turn, random_items<U64>(kItems, 1, Data::dense), up::bit_and, std::bit_and{}, ~U64{0});
  check_table(q, turn, random_items<I32>(kItems, 1, Data::sparse), up::logical_or, std::logical_or{}, I32{0});
  check_table(q, turn, random_items<bool>(kItems), up::equal, std::equal_to{}, true);
}

DEVICE_TEST(ByIndex, TuplesGoFieldByField) {
  constexpr std::size_t kBins = 300;
  const auto indices = random_indices(kItems, kBins - 1);
  const auto bytes = random_items<I8>(kItems);
  const auto words = random_items<U32>(kItems);
  const auto check = [&](auto op, auto host_op) {
    const Guarded<I8> a(q, kBins);
    const Guarded<U32> b(q, kBins);
    up::reduce(q, up::by_index(up::zip(q.upload(bytes), q.upload(words)), q.upload(indices)),
               up::zip(a.buffer(), b.buffer()), op, std::tuple(I8{3}, 5U));
    const auto want = reference::reduce_by_index(zipped(bytes, words), indices, kBins, host_op, std::tuple(I8{3}, 5U));
    EXPECT_TRUE(a.holds(column<0>(want)));
    EXPECT_TRUE(b.holds(column<1>(want)));
  };
  check(up::plus, reference::plus);
  check(up::min, reference::min);
  const auto each_its_own = [](auto a, auto b) {
    return std::tuple(up::max(std::get<0>(a), std::get<0>(b)), std::get<1>(a) ^ std::get<1>(b));
  };
  check(each_its_own, each_its_own);
}

DEVICE_TEST(ByIndex, TakesFusedInputsAndWritesBackwardsOrNotAtAll) {
  constexpr std::size_t kBins = 77;
  const auto items = random_items<U32>(kItems);
  const auto x = q.upload(items);
  const auto fused = tabulate(kItems, [&](std::size_t i) { return items[kItems - 1 - i] + static_cast<U32>(i); });
  const auto indices = tabulate(kItems, [&](std::size_t i) { return items[i] % kBins; });
  const auto check = [&](auto op, auto host_op) {
    const Guarded<U32> y(q, kBins, 1);
    const auto in = up::zip(x, up::reverse(x) + up::iota<U32>(kItems));
    up::reduce(q, up::by_index(in, x % kBins), up::zip(up::discard, up::reverse(y.buffer())), op, std::tuple(1U, 7U));
    const auto want = reference::reduce_by_index(zipped(items, fused), indices, kBins, host_op, std::tuple(1U, 7U));
    return y.holds(reversed(column<1>(want)));
  };
  EXPECT_TRUE(check(up::plus, reference::plus));
  EXPECT_TRUE(check(kAffine, kAffine));
}

DEVICE_TEST(ByIndex, AScanTakesAnyIntegerAsAGroup) {
  const std::array<I64, 6> names = {-1, 1, (I64{1} << 32) + 1, std::numeric_limits<I64>::lowest(), 0xFFFF'FFFF, 0};
  const auto picks = random_indices(kItems, names.size());
  const auto indices = tabulate(kItems, [&](std::size_t i) { return names[picks[i]]; });
  const auto items = random_items<U32>(kItems);
  const auto x = Guarded<U32>::copy_of(q, items);
  up::inclusive_scan(q, up::by_index(x.buffer(), q.upload(indices)), x.buffer(), kMix);
  EXPECT_TRUE(x.holds(reference::inclusive_scan_by_group(items, indices, kMix)));
}

DEVICE_TEST(ByIndex, AScanMayWriteOverItsIndices) {
  const auto indices = random_indices(kItems, 300);
  const auto items = random_items<U32>(kItems);
  const auto y = Guarded<U32>::copy_of(q, indices);
  up::exclusive_scan(q, up::by_index(q.upload(items), y.buffer()), y.buffer(), kMix, 7U);
  EXPECT_TRUE(y.holds(reference::exclusive_scan_by_group(items, indices, kMix, 7U)));
}

DEVICE_TEST(ByIndex, AScanReachesASinkOnceAnItem) {
  const auto indices = random_indices(kItems, 300);
  const auto items = random_items<U32>(kItems);
  const auto y = Guarded<U32>::copy_of(q, std::vector<U32>(kItems));
  const auto add = up::sink([&](auto i, auto v) { up::atomic_add(y.buffer(), i, v); });
  up::exclusive_scan(q, up::by_index(q.upload(items), q.upload(indices)), add, kMix, 7U);
  EXPECT_TRUE(y.holds(reference::exclusive_scan_by_group(items, indices, kMix, 7U)));
}

/// Around each level of a tree with eight branches.
Sizes rows_in_bins() { return {0, 1, 7, 8, 9, 0, 63, 64, 65, 2, 511, 512, 513, 4097, 0}; }

DEVICE_TEST(ByIndex, RowsFollowTheTree) {
  const Sizes counts = rows_in_bins();
  const auto indices = scattered(counts);
  for (const Mixing call : kCalls) EXPECT_TRUE(bins_of_rows_follow_the_tree(q, indices, counts.size(), 3, call));
  for (const std::size_t width : tries_everything(q) ? Sizes{1, 4, 33, 128} : Sizes{128}) {
    EXPECT_TRUE(bins_of_rows_follow_the_tree(q, indices, counts.size(), width, kCalls[0]));
  }
  EXPECT_TRUE(bins_of_rows_follow_the_tree(q, scattered({40'001, 5}), 2, 3, kCalls[0]));
  EXPECT_TRUE(bins_of_rows_follow_the_tree(q, random_indices(5000, 20'001), 20'001, 3, kCalls[0]));
  EXPECT_TRUE(bins_of_rows_follow_the_tree(q, scattered({2, 0, 9}), 3, 5001, kCalls[0]));
  for (const std::size_t bins : Sizes{0, 2}) {
    for (const Mixing call : kCalls) EXPECT_TRUE(bins_of_rows_follow_the_tree(q, {}, bins, 3, call));
  }
}

DEVICE_TEST(ByIndex, RowsWithBuiltInOperators) {
  NEEDS_EXACT(q);
  constexpr std::size_t kWidth = 12;
  const Sizes counts = rows_in_bins();
  const auto indices = scattered(counts);
  auto items = random_items<float>(indices.size() * kWidth);
  for (std::size_t i = 5; i < items.size(); i += kWidth) items[i] = -0.0F;
  const auto check = [&]<class T>(const std::vector<T>& matrix, auto op, auto host_op) {
    const Guarded<T> y(q, counts.size() * kWidth);
    up::reduce(q, up::by_index(up::rows(q.upload(matrix), kWidth), q.upload(indices)), y.buffer(), op);
    return y.holds(for_each_column(matrix, kWidth, [&](const std::vector<T>& line) {
      return reference::reduce_by_index(line, indices, counts.size(), host_op);
    }));
  };
  EXPECT_TRUE(check(items, up::plus, reference::plus));
  EXPECT_TRUE(check(items, up::max, reference::max));
  EXPECT_TRUE(check(random_items<I32>(items.size()), up::plus, reference::plus));
}

DEVICE_TEST(ByIndex, RowsScanInPlace) {
  const auto indices = scattered(rows_in_bins());
  const auto items = random_items<U32>(indices.size() * 3);
  const auto x = Guarded<U32>::copy_of(q, items);
  up::inclusive_scan(q, up::by_index(up::rows(x.buffer(), 3), q.upload(indices)), x.buffer(), kMix);
  EXPECT_TRUE(x.holds(for_each_column(items, 3, [&](const std::vector<U32>& line) {
    return reference::inclusive_scan_by_group(line, indices, kMix);
  })));
}

// An item is its own cell of the output, above the init. So the operator reads out of range if it is given padding, a
// sentinel, or items of two cells.
DEVICE_TEST(ByIndex, AnOperatorIsGivenOnlyItemsOfOneBin) {
  constexpr U32 kInit = 1000;
  const Sizes counts = rows_in_bins();
  const auto indices = scattered(counts);
  const auto zero = q.upload<U32>({0});
  const auto checked = [&](auto a, auto b) {
    return b + zero[up::cast<U32>((a != b && a != kInit) || b <= kInit || b > kInit + 100)];
  };
  const auto check = [&](std::size_t width, const auto& cut) {
    const auto items = tabulate(indices.size() * width, [&](std::size_t i) {
      return static_cast<U32>(kInit + 1 + indices[i / width] * width + i % width);
    });
    const Guarded<U32> y(q, counts.size() * width);
    up::reduce(q, up::by_index(cut(Guarded<U32>::copy_of(q, items).buffer()), q.upload(indices)), y.buffer(), checked,
               kInit);
    return y.holds(tabulate(y.buffer().size(), [&](std::size_t cell) {
      return static_cast<U32>(counts[cell / width] == 0 ? kInit : kInit + 1 + cell);
    }));
  };
  EXPECT_TRUE(check(1, up::identity));
  EXPECT_TRUE(check(3, [](const auto& x) { return up::rows(x, 3); }));
}

}  // namespace
}  // namespace conformance
