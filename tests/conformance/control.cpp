// cond, loop and atomic_add.

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "support/folds.hpp"

namespace conformance {
namespace {

constexpr std::size_t kCount = 5003;

DEVICE_TEST(Control, OnlyOneSideOfACondReads) {
  const auto items = random_items<U32>(kCount);
  const std::vector<I32> table = {10, 20, 30};
  const auto small = q.upload(table);
  const Guarded<I64> y(q, kCount);
  const Guarded<float> z(q, kCount);
  up::map(q, q.upload(items), up::zip(y.buffer(), z.buffer()), [&](auto v) {
    return up::cond(
        v % 7 < 3, [&] { return std::tuple(small[v % 7], up::cast<float>(v % 7)); },
        [] { return std::tuple(I64{-1}, 0.5); });
  });
  EXPECT_TRUE(
      y.holds(tabulate(kCount, [&](std::size_t i) { return I64{items[i] % 7 < 3 ? table[items[i] % 7] : -1}; })));
  EXPECT_TRUE(z.holds(
      tabulate(kCount, [&](std::size_t i) { return items[i] % 7 < 3 ? static_cast<float>(items[i] % 7) : 0.5F; })));
}

DEVICE_TEST(Control, NestedCondsStoreOnlyWhereTheyRun) {
  const Guarded<I32> y(q, kCount);
  up::for_each(q, kCount + 9, [&](auto i) {
    up::cond(i < kCount, [&] {
      up::cond(i % 3 == 0, [&] { up::store(y.buffer(), i, 1); }, [&] { up::store(y.buffer(), i, 2, i % 3 == 1); });
    });
  });
  auto want = Guarded<I32>::sentinels(kCount);
  for (std::size_t i = 0; i < kCount; ++i) want[i] = i % 3 == 2 ? want[i] : static_cast<I32>(i % 3 + 1);
  EXPECT_TRUE(y.holds(want));
}

DEVICE_TEST(Control, ALoopChangesItsWholeStateAtOnce) {
  const auto a = random_items<U32>(kCount, 1);
  auto b = random_items<U32>(kCount, 2);
  b[7] = 0;
  const Guarded<U32> y(q, kCount);
  up::map(q, up::zip(q.upload(a), q.upload(b)), y.buffer(), [](auto pair) {
    return std::get<0>(
        up::loop(pair, [](auto /*x*/, auto z) { return z != 0; }, [](auto x, auto z) { return std::tuple(z, x % z); }));
  });
  EXPECT_TRUE(y.holds(tabulate(kCount, [&](std::size_t i) { return std::gcd(a[i], b[i]); })));
}

DEVICE_TEST(Control, NestedLoopsKeepWhatTheyTakeFromOutside) {
  const Guarded<U32> y(q, kCount);
  up::map(q, up::iota<U32>(kCount), y.buffer(), [](auto i) {
    const auto scale = i * 3 + 1;
    const auto inner = [&](auto limit, auto start) {
      return up::loop(
          std::tuple(0U, start), [&](auto k, auto /*sum*/) { return k < limit; },
          [&](auto k, auto sum) { return std::tuple(k + 1, (sum * 5 + scale) ^ (sum >> 3)); });
    };
    return std::get<1>(up::loop(
        std::tuple(0U, i), [&](auto j, auto /*sum*/) { return j < i % 5; },
        [&](auto j, auto sum) { return std::tuple(j + 1, std::get<1>(inner(j, sum)) * 7 + j); }));
  });
  EXPECT_TRUE(y.holds(tabulate(kCount, [](std::size_t index) {
    const auto i = static_cast<U32>(index);
    U32 sum = i;
    for (U32 j = 0; j < i % 5; ++j) {
      for (U32 k = 0; k < j; ++k) sum = (sum * 5 + i * 3 + 1) ^ (sum >> 3);
      sum = sum * 7 + j;
    }
    return sum;
  })));
}

DEVICE_TEST(Control, ALoopReadsWhatItsLastRoundStored) {
  const auto x = Guarded<U32>::copy_of(q, std::vector<U32>(kCount, 1));
  up::for_each(q, kCount, [&](auto i) {
    const auto first = x.buffer()[i];
    up::loop(
        0U, [&](auto k) { return k < i % 4; },
        [&](auto k) {
          up::store(x.buffer(), i, x.buffer()[i] * 2 + first);
          return k + 1;
        });
  });
  EXPECT_TRUE(x.holds(tabulate(kCount, [](std::size_t i) { return (2U << i % 4) - 1; })));
}

// On a 0, which is what pads a tile, these loops would never end.
DEVICE_TEST(Control, LoopsNeverSeePadding) {
  auto items = random_items<U32>(kManyTiles);
  for (U32& item : items) item |= 1 << 20;
  const auto odd_part = [](auto v) {
    return up::loop(v, [](auto x) { return (x & 1) == 0; }, [](auto x) { return x >> 1; });
  };
  const auto odd = tabulate(items.size(), [&](std::size_t i) { return items[i] >> std::countr_zero(items[i]); });
  const auto x = q.upload(items);
  const auto want = prefixes(0U, reference::inclusive_scan(odd, reference::times));
  EXPECT_TRUE(
      folds_to(q, cases({Form::inclusive, Form::reduce}, {1, 5, 4099, kManyTiles}), want, [&](Case c, const auto& out) {
        fold(q, c.form, up::transform(x.slice(0, c.count), odd_part), out,
             [&](auto a, auto b) { return odd_part(a) * odd_part(b); });
      }));
}

DEVICE_TEST(Control, AValueCannotLeaveItsRegion) {
  const Guarded<I32> y(q, 4);
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"outside the function that made it"}, [&] {
    up::map(q, up::iota<I32>(4), y.buffer(), [](auto v) {
      std::vector<up::Value<I32>> kept;
      up::cond(v > 1, [&] { return kept.emplace_back(v + 1); }, [&] { return v; });
      return kept.back();
    });
  }));
  EXPECT_TRUE(y.is_untouched());
}

template <class T>
void check_tickets(const up::Queue& q, T start) {
  const auto bins = random_items<U8>(kManyTiles);
  std::vector<T> want(256, start);
  const auto counts = Guarded<T>::copy_of(q, want);
  const auto tickets = q.allocate<T>(bins.size());
  up::map(q, q.upload(bins), tickets, [&](auto bin) { return up::atomic_add(counts.buffer(), bin, 3); });

  // Within a bin, each item gets a different count, in some order.
  auto drawn = zipped(bins, q.download(tickets));
  std::ranges::sort(drawn);
  for (const auto& [bin, ticket] : drawn) {
    ASSERT_EQ(ticket, want[bin]);
    want[bin] += 3;
  }
  EXPECT_TRUE(counts.holds(want));
}

DEVICE_TEST(Control, AtomicAddOf32Bits) { check_tickets<I32>(q, -100); }

DEVICE_TEST(Control, AtomicAddOf64Bits) {
  try {
    check_tickets<U64>(q, UINT32_MAX - 100);
  } catch (const up::Error& error) {
    ASSERT_TRUE(error.code() == up::Errc::unsupported && q.device().id().starts_with("opencl")) << error.what();
    GTEST_SKIP() << "the device has no 64-bit atomics";
  }
}

// A backend may gather these first. Half of the items go to two places.
DEVICE_TEST(Control, AtomicAddOfAnyNumberOfPlacesWithItsResultUnused) {
  const auto items = random_items<U32>(kManyTiles);
  for (const U32 places : {2U, 300U, 100'000U}) {
    const auto place_of = [&](auto item) { return item / 2 % (item % 2 * (places - 2) + 2); };
    std::vector<U32> sums(places, 9);
    std::vector<I32> counts(3);
    const auto sums_found = Guarded<U32>::copy_of(q, sums);
    const auto counts_found = Guarded<I32>::copy_of(q, counts);
    up::for_each(q, q.upload(items), [&](auto item) {
      up::atomic_add(sums_found.buffer(), place_of(item), item);
      up::cond(item % 7 == 0U, [&] { up::atomic_add(counts_found.buffer(), item % 3, -1); });
    });
    for (const U32 item : items) {
      sums[place_of(item)] += item;
      if (item % 7 == 0) --counts[item % 3];
    }
    EXPECT_TRUE(sums_found.holds(sums)) << places << " places";
    EXPECT_TRUE(counts_found.holds(counts)) << places << " places";
  }
}

DEVICE_TEST(Control, AnItemReadsWhatItHasJustAdded) {
  const auto counts = Guarded<U32>::copy_of(q, std::vector<U32>(1000));
  const Guarded<U32> y(q, 500);
  up::map(q, up::iota<U32>(500), y.buffer(), [&](auto i) {
    up::atomic_add(counts.buffer(), 2U * i, 3U);
    return counts.buffer()[2U * i];
  });
  EXPECT_TRUE(y.holds(std::vector<U32>(500, 3)));
}

DEVICE_TEST(Control, AtomicAddIsAStore) {
  const auto counts = Guarded<U32>::copy_of(q, {0, 0});
  const auto add = [&](auto i) { return up::atomic_add(counts.buffer(), i, 1); };
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"atomic_add", "pure"},
                         [&] { std::ignore = up::reduce(q, up::transform(up::iota(2), add)); }));
  up::for_each(q, 3, add);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"index 2"}, [&] { q.finish(); }));
  EXPECT_TRUE(counts.holds({1, 1}));
}

}  // namespace
}  // namespace conformance
