// What the calls that order items refuse, and what they make of orders that are none.

#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>
#include <vector>

#include "support/refusals.hpp"
#include "support/sorts.hpp"

namespace conformance {
namespace {

constexpr auto kIsOdd = [](auto v) { return v % 2 != 0; };

DEVICE_TEST(BadSorts, SizesThatDiffer) {
  const Refusals t{q};
  const auto x = t.x.slice(0, 99);
  const auto y = t.y.slice(0, 99);
  const auto z = q.allocate<I32>(99);
  EXPECT_TRUE(t.refuses({"sort", "99", "100"}, [&] { up::sort(q, x, t.y); }));
  EXPECT_TRUE(t.refuses({"sort", "99", "100"}, [&] { up::sort(q, t.x, y); }));
  EXPECT_TRUE(t.refuses({"argsort", "99", "100"}, [&] { up::argsort(q, t.x, y); }));
  EXPECT_TRUE(t.refuses({"partition", "99", "100"}, [&] { up::partition(q, x, t.y, kIsOdd); }));
  EXPECT_TRUE(t.refuses({"sort_by_key", "99", "100"}, [&] { up::sort_by_key(q, x, t.y, x, z); }));
  EXPECT_TRUE(t.refuses({"sort_by_key", "99", "100"}, [&] { up::sort_by_key(q, x, z, x, t.y); }));
  EXPECT_TRUE(t.refuses({"sort_by_key", "99", "100"}, [&] { up::sort_by_key(q, x, z, t.y, z); }));
  EXPECT_TRUE(t.refuses({"merge", "198", "100"}, [&] { up::merge(q, x, z, t.y); }));
  EXPECT_TRUE(t.refuses({"merge", "99", "100"}, [&] { up::merge(q, x, z.slice(0, 0), t.y); }));
  EXPECT_TRUE(t.refuses({"sort", "overflows"}, [&] { up::sort(q, up::iota(SIZE_MAX - 1), up::discard); }));
}

DEVICE_TEST(BadSorts, SegmentsThatDoNotFit) {
  const Refusals t{q};
  EXPECT_TRUE(t.refuses({"sort", "7", "100"}, [&] { up::sort(q, up::rows(t.x, 7), t.y); }));
  EXPECT_TRUE(t.refuses({"sort", "width"}, [&] { up::sort(q, up::columns(t.x, 0), t.y); }));
  EXPECT_TRUE(t.refuses({"sort", "axis"}, [&] { up::sort(q, up::along(t.x, {10, 10}, 2), t.y); }));
  EXPECT_TRUE(t.refuses({"sort", "offsets"}, [&] { up::sort(q, up::by_offsets(t.x, up::Buffer<I32>()), t.y); }));
  EXPECT_TRUE(t.refuses({"top_k", "7", "100"}, [&] { up::top_k(q, up::rows(t.x, 7), t.y.slice(0, 14)); }));
}

DEVICE_TEST(BadSorts, AKOrNPastTheEnd) {
  const Refusals t{q};
  const auto x = t.x.slice(0, 90);
  const auto none = t.x.slice(0, 0);
  EXPECT_TRUE(t.refuses({"top_k", "91", "90"}, [&] { up::top_k(q, x, t.y.slice(0, 91)); }));
  EXPECT_TRUE(t.refuses({"top_k", "1", "0"}, [&] { up::top_k(q, none, t.y.slice(0, 1)); }));
  EXPECT_TRUE(t.refuses({"top_k", "10", "9"}, [&] { up::top_k(q, up::rows(x, 9), t.y); }));
  EXPECT_TRUE(t.refuses({"top_k", "25", "10"}, [&] { up::top_k(q, up::rows(x, 9), t.y.slice(0, 25)); }));
  EXPECT_TRUE(t.refuses({"top_k"}, [&] { up::top_k(q, up::rows(none, 9), t.y.slice(0, 1)); }));
  EXPECT_TRUE(t.refuses({"nth_element", "90"}, [&] { std::ignore = up::nth_element(q, x, 90); }));
  EXPECT_TRUE(t.refuses({"nth_element", "-1"}, [&] { std::ignore = up::nth_element(q, x, SIZE_MAX); }));
  EXPECT_TRUE(t.refuses({"nth_element", "0"}, [&] { std::ignore = up::nth_element(q, none, 0); }));
}

DEVICE_TEST(BadSorts, Overlap) {
  const Refusals t{q};
  const auto low = t.x.slice(0, 50);
  const auto shifted = t.x.slice(1, 50);
  const auto y = t.y.slice(0, 50);
  const auto refuses = [&](const char* name, const std::function<void()>& call) {
    return t.refuses({name, "overlap"}, call);
  };
  EXPECT_TRUE(refuses("sort", [&] { up::sort(q, low, shifted); }));
  EXPECT_TRUE(refuses("sort", [&] { up::sort(q, up::reverse(t.x), t.x); }));
  EXPECT_TRUE(refuses("sort", [&] { up::sort(q, t.x, t.y, [&](auto v) { return t.y[v]; }); }));
  EXPECT_TRUE(refuses("sort", [&] { up::sort(q, up::by_offsets(t.x, t.y.slice(97, 3)), t.y); }));
  EXPECT_TRUE(refuses("sort_by_key", [&] { up::sort_by_key(q, low, y, y, y); }));
  EXPECT_TRUE(refuses("sort_by_key", [&] { up::sort_by_key(q, y, low, y, shifted); }));
  EXPECT_TRUE(refuses("argsort", [&] { up::argsort(q, low, shifted); }));
  EXPECT_TRUE(refuses("partition", [&] { up::partition(q, shifted, low, kIsOdd); }));
  EXPECT_TRUE(refuses("partition", [&] { up::partition(q, t.x, t.y, [&](auto v) { return t.y[v]; }); }));
  EXPECT_TRUE(refuses("top_k", [&] { up::top_k(q, t.x, low); }));
  EXPECT_TRUE(refuses("top_k", [&] { up::top_k(q, t.x, t.x); }));
  EXPECT_TRUE(refuses("top_k", [&] { up::top_k(q, t.x, t.x.slice(99, 1)); }));
  EXPECT_TRUE(refuses("merge", [&] { up::merge(q, low, y, t.x); }));
  EXPECT_TRUE(refuses("merge", [&] { up::merge(q, y, t.x.slice(50, 50), t.x); }));
  EXPECT_TRUE(refuses("merge", [&] { up::merge(q, t.x, y.slice(0, 0), t.x); }));
}

DEVICE_TEST(BadSorts, PositionsTooWideForTheOutput) {
  const auto falling = [](std::size_t n) { return up::reverse(up::iota<U32>(n)); };
  const Guarded<I8> y(q, 258);
  const auto first = [&](std::size_t n) { return y.buffer().slice(0, n); };
  const auto refuses = [&](const std::function<void()>& call) {
    return fails_with(up::Errc::invalid_argument, {"argsort", "128", "127"}, call);
  };
  EXPECT_TRUE(refuses([&] { up::argsort(q, falling(129), first(129)); }));
  EXPECT_TRUE(refuses([&] { up::argsort(q, up::rows(falling(258), 129), y.buffer()); }));
  EXPECT_TRUE(y.is_untouched());

  // Only the device knows how long these segments are.
  auto want = tabulate(258, [](std::size_t i) { return static_cast<I8>(i < 256 ? 127 - i % 128 : 257 - i); });
  up::argsort(q, up::by_offsets(falling(258), q.upload<U32>({0, 128, 256, 258})), y.buffer());
  EXPECT_TRUE(y.holds(want));
  up::argsort(q, up::by_offsets(falling(258), q.upload<U32>({0, 128, 257, 258})), y.buffer());
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"argsort", "128", "127"}, [&] { q.finish(); }));
}

DEVICE_TEST(BadSorts, BadOffsetsWriteNothing) {
  constexpr U32 kCount = 70'000;
  constexpr U32 kMost = std::numeric_limits<U32>::max();
  std::vector<U32> one_dip = Segments::by_offsets(Sizes(kCount / 2, 2)).offsets();
  one_dip[8192] -= 3;
  const std::vector<std::vector<U32>> all = {
      {0},         {kCount},          {1, kCount},        {0, kCount - 1}, {0, kCount + 1},
      {kCount, 0}, {0, 9, 8, kCount}, {0, kMost, kCount}, one_dip,         random_items<U32>(5000)};
  const auto items = random_items<U32>(kCount);
  const auto x = Guarded<U32>::copy_of(q, items);
  const Guarded<U32> y(q, kCount);
  for (const auto& offsets : all) {
    for (const Guarded<U32>& out : {x, y}) {
      up::sort(q, up::by_offsets(x.buffer(), q.upload(offsets)), out.buffer());
      EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"sort", "offsets"}, [&] { q.finish(); }));
    }
    EXPECT_TRUE(x.holds(items)) << testing::PrintToString(offsets);
    EXPECT_TRUE(y.is_untouched()) << testing::PrintToString(offsets);
  }
}

/// One comparison, and so one kernel, for four that are no order.
auto disorder(U32 kind) {
  return up::compare([kind](auto a, auto b) {
    const auto real = [](auto id) { return up::select(id % 5U == 0U, NAN, up::cast<float>(id * 0x9E37'79B9U)); };
    const auto hash = (kMix(a, b) * 0x9E37'79B9U) >> 31 != 0U;
    return up::select(kind == 0, real(a) < real(b), up::select(kind == 1, hash, kind == 2 || a / 8U >= b / 8U));
  });
}

/// Runs `call(x, order)`, where x holds 0, 1, 2 and so on. It must then hold each of those once.
testing::AssertionResult permutes(const up::Queue& q, const Sizes& sizes,
                                  const std::function<void(const up::Buffer<U32>&, U32)>& call) {
  for (const std::size_t n : sizes) {
    for (U32 kind = 0; kind < 4; ++kind) {
      const auto x = Guarded<U32>::copy_of(q, tabulate(n, [](std::size_t i) { return static_cast<U32>(i); }));
      call(x.buffer(), kind);
      const auto got = q.download(x.buffer());
      auto result = x.holds(got);
      if (result) result = is_permutation(got);
      if (!result) return result << ", of " << n << ", with disorder " << kind;
    }
  }
  return testing::AssertionSuccess();
}

DEVICE_TEST(NoOrder, ASortGivesAPermutation) {
  EXPECT_TRUE(permutes(q, {2, 33, 201, 4353, 17'409, kManyTiles},
                       [&](const up::Buffer<U32>& x, U32 kind) { up::sort(q, x, x, disorder(kind)); }));
}

DEVICE_TEST(NoOrder, ASortOfSegmentsKeepsEachItemInItsOwn) {
  const Segments ragged = Segments::by_offsets({3, 0, 17, 100, 40'001, 8, 1025, 4353});
  const auto owners = ragged.owners();
  EXPECT_TRUE(permutes(q, {ragged.size()}, [&](const up::Buffer<U32>& x, U32 kind) {
    up::sort(q, up::by_offsets(x, q.upload(ragged.offsets())), x, disorder(kind));
    const auto got = q.download(x);
    EXPECT_TRUE(same(tabulate(got.size(), [&](std::size_t i) { return owners.at(got[i]); }), owners));
  }));
}

DEVICE_TEST(NoOrder, TopKGivesNoItemTwice) {
  for (const std::size_t k : Sizes{1, 50, 2000}) {
    EXPECT_TRUE(permutes(q, {2001, 70'001}, [&](const up::Buffer<U32>& x, U32 kind) {
      const Guarded<U32> y(q, k);
      up::top_k(q, x, y.buffer(), disorder(kind));
      auto got = q.download(y.buffer());
      EXPECT_TRUE(y.holds(got));
      std::ranges::sort(got);
      EXPECT_TRUE(got.back() < x.size() && std::ranges::adjacent_find(got) == got.end()) << k << " of " << x.size();
    }));
  }
}

DEVICE_TEST(NoOrder, AMergeGivesAPermutation) {
  EXPECT_TRUE(permutes(q, {2, 201, 17'409, kManyTiles}, [&](const up::Buffer<U32>& x, U32 kind) {
    const auto items = q.download(x);
    const auto a = q.upload(std::span(items).first(x.size() / 3));
    const auto b = q.upload(std::span(items).subspan(a.size()));
    up::fill(q, x, 0U);
    up::merge(q, a, b, x, disorder(kind));
  }));
}

DEVICE_TEST(NoOrder, AMergeOfUnsortedInputsGivesAPermutation) {
  EXPECT_TRUE(permutes(q, {2, 201, 17'409, kManyTiles}, [&](const up::Buffer<U32>& x, U32 kind) {
    const std::size_t split = x.size() * (kind + 1) / 5;
    const U32 scale = kind % 2 == 0 ? 0x9E37'79B9U : ~0U;  // noise, or falling keys
    up::fill(q, x, 0U);
    up::merge(q, up::iota<U32>(split), up::iota<U32>(x.size() - split) + static_cast<U32>(split), x,
              [scale](auto id) { return id * scale; });
  }));
  EXPECT_TRUE(permutes(q, {201, 70'001}, [&](const up::Buffer<U32>& x, U32 kind) {
    const std::size_t split = x.size() * (kind + 1) / 5;
    const auto falling = up::reverse(up::iota<U32>(x.size()));
    up::merge(q, up::slice(falling, 0, split), up::slice(falling, split, x.size() - split), x);
  }));
}

}  // namespace
}  // namespace conformance
