// Structs through each call that orders items. Up to 32 bytes a sort by key moves them whole, and up to 80 any call
// may. Wider ones stay where they are while their positions move.

#include <cstring>
#include <tuple>
#include <vector>

#include "support/sorts.hpp"

namespace conformance {
namespace {

struct Head {
  U32 id;
  float score;
  I16 rank;
  U8 kind;
  I8 mark;
};
UPSWEEP_STRUCT(Head, id, score, rank, kind, mark);

template <class T>
struct Four {
  T a, b, c, d;
};
template <class T>
UPSWEEP_STRUCT(Four<T>, a, b, c, d);

struct Of12 {
  Head head;
};
UPSWEEP_STRUCT(Of12, head);

struct Of40 {
  Four<U32> body;
  Head head;
  Head tail;
};
UPSWEEP_STRUCT(Of40, body, head, tail);

struct Of104 {
  Four<U64> front;
  Head head;
  Head tail;
  Four<U64> back;
  Four<U32> end;
};
UPSWEEP_STRUCT(Of104, front, head, tail, back, end);

struct Of304 {
  Four<Four<U64>> front;
  Four<Four<U64>> back;
  Head head;
  U32 tail;
  Four<U64> end;
};
UPSWEEP_STRUCT(Of304, front, back, head, tail, end);

static_assert(sizeof(Of12) == 12 && sizeof(Of40) == 40 && sizeof(Of104) == 104 && sizeof(Of304) == 304);

constexpr auto kByKey = [](auto item) { return std::tuple(up::descending(item.head.mark), item.head.kind > 9); };
constexpr auto kByComparison = up::compare([](auto a, auto b) { return a.head.rank / 64 < b.head.rank / 64; });

template <class T>
using Check = std::function<testing::AssertionResult(const std::vector<T>&)>;

template <class T>
testing::AssertionResult on_random(const Sizes& sizes, const Check<T>& check) {
  return for_all(sizes, {Spread::noise}, [&](std::size_t n, Spread spread) { return check(keys<T>(n, spread)); });
}

template <class T>
void expect_sorts(const up::Queue& q) {
  using Items = std::vector<T>;
  Sizes sizes = class_sizes(q, 2);
  sizes.push_back(0);
  EXPECT_TRUE(on_random<T>(sizes, [&](const Items& items) { return sorts(q, items, kByKey); }));
  EXPECT_TRUE(on_random<T>(sizes, [&](const Items& items) { return sorts(q, items, kByComparison); }));
}

template <class T, class Key>
void expect_other_calls(const up::Queue& q, Key key) {
  using Items = std::vector<T>;
  const Sizes sizes = {9001};
  EXPECT_TRUE(on_random<T>(sizes, [&](const Items& items) { return argsorts(q, items, key); }));
  EXPECT_TRUE(on_random<T>(sizes, [&](const Items& items) { return takes_top(q, items, {1, 50, 4500}, key); }));
  EXPECT_TRUE(on_random<T>(sizes, [&](const Items& items) { return finds_nth(q, items, {0, 4500}, key); }));
  EXPECT_TRUE(on_random<T>({1, 9001}, [&](const Items& items) { return merges(q, items, items.size() / 3, key); }));
  EXPECT_TRUE(on_random<T>({0, 9001}, [&](const Items& items) {
    return partitions(q, items, [](auto item) { return item.head.kind < 100; });
  }));
  EXPECT_TRUE(on_random<T>(sizes, [&](const Items& values) {
    return sorts_by_key(q, keys<U32>(values.size(), Spread::skewed), values, kHighBits);
  }));
}

DEVICE_TEST(SortStructs, SortsOf12Bytes) { expect_sorts<Of12>(q); }
DEVICE_TEST(SortStructs, SortsOf40Bytes) { expect_sorts<Of40>(q); }
DEVICE_TEST(SortStructs, SortsOf104Bytes) { expect_sorts<Of104>(q); }
DEVICE_TEST(SortStructs, SortsOf304Bytes) { expect_sorts<Of304>(q); }

DEVICE_TEST(SortStructs, OtherCallsOf12Bytes) {
  NEEDS_EVERY_KERNEL(q);
  expect_other_calls<Of12>(q, kByComparison);
}

DEVICE_TEST(SortStructs, OtherCallsOf40Bytes) { expect_other_calls<Of40>(q, kByKey); }

DEVICE_TEST(SortStructs, OtherCallsOf104Bytes) {
  NEEDS_EVERY_KERNEL(q);
  expect_other_calls<Of104>(q, kByKey);
}

DEVICE_TEST(SortStructs, OtherCallsOf304Bytes) { expect_other_calls<Of304>(q, kByComparison); }

DEVICE_TEST(SortStructs, WideItemsOfARadixSelect) {
  NEEDS_EVERY_KERNEL(q);
  const auto items = keys<Of104>(std::size_t{1} << 18, Spread::noise);
  EXPECT_TRUE(takes_top(q, items, {1025}, kByKey));
  EXPECT_TRUE(finds_nth(q, items, {100'000}, kByKey));
}

DEVICE_TEST(SortStructs, WideItemsInSegments) {
  const Segments columns = Segments::along({3, 301, 7}, 1);
  const Segments ragged = Segments::by_offsets({0, 5, 0, 301, 1, 20'001, 2, 0});
  const auto offsets = q.upload(ragged.offsets());
  const auto check = [&](const Segments& segments, const Move<Of104>& call) {
    const auto items = keys<Of104>(segments.size(), Spread::noise);
    return moves_both_ways(q, items, sorted_sources(segments, order_of(items, kByKey)), call);
  };
  EXPECT_TRUE(check(columns, [&](const auto& x, const auto& y) { up::sort(q, columns.lines(x), y, kByKey); }));
  EXPECT_TRUE(check(ragged, [&](const auto& x, const auto& y) { up::sort(q, up::by_offsets(x, offsets), y, kByKey); }));

  const auto items = keys<Of104>(ragged.size(), Spread::noise);
  const auto x = Exact<Of104>::copy_of(q, items);
  up::sort(q, up::by_offsets(x.buffer(), offsets.slice(0, 6)), x.buffer(), kByKey);
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"sort", "offsets"}, [&] { q.finish(); }));
  EXPECT_TRUE(x.holds(items));
}

struct Padded {
  U8 kind;
  U64 id;
  I16 rank;
};
UPSWEEP_STRUCT(Padded, kind, id, rank);

// What a sort keeps in its output between passes must not be left in the gaps.
DEVICE_TEST(SortStructs, PaddingIsZeros) {
  EXPECT_TRUE(for_all(class_sizes(q), {Spread::noise}, [&](std::size_t n, Spread spread) {
    const auto bits = keys<U64>(n, spread);
    std::vector<Padded> items(n);
    std::memset(items.data(), 0, n * sizeof(Padded));
    for (std::size_t i = 0; i < n; ++i)
      std::tie(items[i].kind, items[i].id, items[i].rank) = std::tuple(U8(bits[i] >> 7), bits[i], I16(bits[i] >> 40));
    return sorts(q, items, [](auto item) { return item.rank; });
  }));
}

}  // namespace
}  // namespace conformance
