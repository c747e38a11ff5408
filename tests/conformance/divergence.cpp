// Loops in which some items run far longer than the rest, and additions that many items make to few places.

#include <numeric>
#include <thread>
#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

constexpr std::size_t kCount = 5003;

/// First all alike, then mixed, then mostly 0, with a long one now and then.
std::vector<U32> turns() {
  const auto noise = random_items<U32>(kCount);
  return tabulate(kCount, [&](std::size_t i) {
    if (i % 997 == 500) return 3000U;
    if (i < 1000) return 9U;
    return i < 3000 ? noise[i] % 20 : 0;
  });
}

DEVICE_TEST(Divergence, LoopsOfArithmeticAndOfChainedReads) {
  const auto counts = turns();
  const auto table = random_items<U32>(256, 2);
  const auto on_device = q.upload(table);
  const Guarded<U32> mixed(q, kCount);
  const Guarded<U32> chased(q, kCount);
  up::map(q, up::zip(up::iota<U32>(kCount), q.upload(counts)), up::zip(mixed.buffer(), chased.buffer()),
          [&](auto start) {
            const auto repeat = [&](auto step) {
              return std::get<0>(up::loop(
                  start, [](auto /*v*/, auto left) { return left != 0; },
                  [&](auto v, auto left) { return std::tuple(step(v, left), left - 1); }));
            };
            return std::tuple(repeat(kMix), repeat([&](auto v, auto left) {
                                return up::select(v < 99U, left, on_device[v & 255U] + v);
                              }));
          });
  const auto repeated = [&](auto step) {
    return tabulate(kCount, [&](std::size_t i) {
      auto v = static_cast<U32>(i);
      for (U32 left = counts[i]; left != 0; --left) v = step(v, left);
      return v;
    });
  };
  EXPECT_TRUE(mixed.holds(repeated(kMix)));
  EXPECT_TRUE(chased.holds(repeated([&](U32 v, U32 left) { return v < 99 ? left : table[v & 255] + v; })));
}

// Walks of every length from 0 up end at the next zero. Those that start at an odd place are not taken.
DEVICE_TEST(Divergence, LoopsThatEndOnWhatTheyRead) {
  auto table = tabulate(5000, [](std::size_t i) { return static_cast<U32>(i % 1000 < 100 ? 1 : i * i % 7 % 3); });
  table.back() = 0;
  const auto x = q.upload(table);
  const auto walk = [&](auto from) {
    return up::loop(from, [&](auto at) { return x[at] != 0U; }, [](auto at) { return at + 1U; });
  };
  const auto end_of = [&](std::size_t at) {
    while (table[at] != 0) ++at;
    return static_cast<U32>(at);
  };
  const Guarded<U32> y(q, table.size());
  up::map(q, up::iota<U32>(table.size()), y.buffer(), walk);
  EXPECT_TRUE(y.holds(tabulate(table.size(), end_of)));
  up::map(q, up::iota<U32>(table.size()), y.buffer(),
          [&](auto i) { return up::cond(i % 2U == 0U, [&] { return walk(i); }, [&] { return i; }); });
  EXPECT_TRUE(
      y.holds(tabulate(table.size(), [&](std::size_t i) { return i % 2 == 0 ? end_of(i) : static_cast<U32>(i); })));
  up::map(q, up::iota<U32>(table.size()) + 1U, y.buffer(), walk);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"index 5000,"}, [&] { q.finish(); }));
}

DEVICE_TEST(Divergence, AReadAfterALoopSeesWhatIsThereThen) {
  const auto x = q.upload<I32>({0, 0, 5, 0, 7});
  const auto y = q.allocate<I32>(4);
  const auto next = [](auto at) { return at + 1; };
  const auto walk = [&](auto from) { return up::loop(from, [&](auto at) { return x[at] == 0; }, next); };
  up::map(q, up::iota<I32>(4), y, [&](auto i) {
    const auto at = walk(i);
    return 10 * x[at] + x[at - 1];
  });
  EXPECT_EQ(q.download(y), (std::vector{50, 50, 50, 70}));

  // The first rounds' reads are out of range, and not chosen.
  up::map(q, up::iota<I32>(4), y,
          [&](auto i) { return x[up::loop(i - 2, [&](auto at) { return at < 0 || x[at] == 0; }, next)]; });
  EXPECT_EQ(q.download(y), std::vector(4, 5));

  up::for_each(q, up::iota<I32>(1), [&](auto i) {
    const auto at = walk(i);
    up::store(x, at, 9);
    up::store(y, 0, x[at]);
  });
  EXPECT_EQ(q.download(y)[0], 9);
}

DEVICE_TEST(Divergence, LoopsWithinLoopsAndConditions) {
  const auto counts = turns();
  const auto table = random_items<U32>(4, 2);
  const auto on_device = q.upload(table);
  const auto stir = [](auto a, auto b) { return kMix(kMix(kMix(a, b), b), kMix(b, kMix(a, a))); };
  const Guarded<U32> y(q, kCount);
  const auto run = [&](U32 mask) {
    up::map(q, up::zip(up::iota<U32>(kCount), q.upload(counts)), y.buffer(), [&](auto i, auto count) {
      const auto repeat = [](auto start, auto times, auto step) {
        return std::get<0>(up::loop(
            std::tuple(start, times), [](auto /*v*/, auto left) { return left != 0; },
            [&](auto v, auto left) { return std::tuple(step(v, left), left - 1); }));
      };
      const auto outer = [&](auto v, auto left) {
        return stir(repeat(v + i, (v & 3U) + 1, kMix), on_device[left & mask]);
      };
      return up::cond((i & 7U) != 0, [&] { return repeat(i * 3, count, outer) + 1; }, [&] { return i; });
    });
  };
  run(3);
  EXPECT_TRUE(y.holds(tabulate(kCount, [&](std::size_t position) {
    const auto i = static_cast<U32>(position);
    U32 v = i * 3;
    for (U32 left = counts[i]; left != 0; --left) {
      U32 inner = v + i;
      for (U32 times = (v & 3) + 1; times != 0; --times) inner = kMix(inner, times);
      v = stir(inner, table[left & 3]);
    }
    return i % 8 != 0 ? v + 1 : i;
  })));
  run(4);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"read at index 4,"}, [&] { q.finish(); }));
}

DEVICE_TEST(Divergence, ALoopOverEdgesReportsOnlyTheReadsThatItChooses) {
  auto offsets = turns();
  offsets.insert(offsets.begin(), 0);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  const auto noise = random_items<U32>(offsets.back());
  const auto targets = tabulate(noise.size(), [&](std::size_t e) { return noise[e] % 101; });
  const auto weights = random_items<U32>(100, 2);
  const auto [starts, edges, table] = std::tuple(q.upload(offsets), q.upload(targets), q.upload(weights));
  const Guarded<U32> y(q, targets.size());
  const auto run = [&, starts = starts, edges = edges, table = table](U32 limit) {
    up::for_each(q, kCount, [&](auto vertex) {
      const auto visit = [&](auto edge, auto sum) {
        const auto more = sum + up::select(edges[edge] < limit, table[edges[edge]], 1U);
        up::store(y.buffer(), edge, more, edge % 3U != 0 && more % 2U == 0);
        return std::tuple(edge + 1, more);
      };
      const auto end = starts[vertex + 1];
      up::loop(
          std::tuple(starts[vertex], up::cast<U32>(vertex)), [&](auto edge, auto /*sum*/) { return edge < end; },
          visit);
    });
  };
  run(100);
  auto want = Guarded<U32>::sentinels(targets.size());
  for (U32 vertex = 0; vertex < kCount; ++vertex) {
    for (U32 edge = offsets[vertex], sum = vertex; edge < offsets[vertex + 1]; ++edge) {
      sum += targets[edge] < 100 ? weights[targets[edge]] : 1;
      if (edge % 3 != 0 && sum % 2 == 0) want[edge] = sum;
    }
  }
  EXPECT_TRUE(y.holds(want));
  run(101);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"read at index 100,"}, [&] { q.finish(); }));
}

DEVICE_TEST(Additions, ToTablesOfAnySizeKeepWhatWasThere) {
  constexpr std::size_t kItems = 400'009;
  const auto items = random_items<U32>(kItems);
  const auto x = q.upload(items);
  for (const U32 bins : {1U, 257U, 70'001U, 2'000'003U}) {
    auto sums = random_items<U32>(bins, 2);
    auto counts = random_items<I32>(3, 3, Data::whole);
    const auto y = Guarded<U32>::copy_of(q, sums, 1);
    const auto z = Guarded<I32>::copy_of(q, counts);
    const auto run = [&](U32 modulus) {
      up::for_each(q, x, [&](auto v) {
        up::atomic_add(y.buffer(), v % modulus, v);
        up::cond(v % 5U < 3, [&] { up::atomic_add(z.buffer(), v % 5U, -1); });
      });
    };
    run(bins);
    for (const U32 v : items) {
      sums[v % bins] += v;
      if (v % 5 < 3) --counts[v % 5];
    }
    EXPECT_TRUE(y.holds(sums)) << bins;
    EXPECT_TRUE(z.holds(counts)) << bins;
    run(2 * bins);
    EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"size " + std::to_string(bins)}, [&] { q.finish(); }));
  }
}

DEVICE_TEST(Additions, AreSeenByTheItemThatMadeThem) {
  constexpr std::size_t kItems = 300'000;
  const auto cells = q.upload(std::vector<U32>(kItems + 1, 5));
  const auto others = cells.slice(1, kItems);
  const Guarded<U32> y(q, kItems);
  up::map(q, up::reverse(up::iota(kItems)), y.buffer(), [&](auto i) {
    up::atomic_add(cells, i + 1, 2);
    return others[i];
  });
  EXPECT_TRUE(y.holds(std::vector<U32>(kItems, 7)));
}

DEVICE_TEST(Additions, FromSeveralQueuesToOneBufferAreAllKept) {
  SKIP_UNLESS(is_cpu(q), "OpenCL does not say what two queues see of each other's writes");
  constexpr U32 kThreads = 4;
  constexpr U32 kCalls = 300;
  constexpr U32 kItems = 10'000;
  const auto cells = q.upload<U32>({0, 0});
  q.finish();
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (U32 t = 0; t < kThreads; ++t) {
      threads.emplace_back([&, t] {
        const up::Queue own(q.device());
        const auto view = cells.slice(t % 2, 2 - t % 2);
        for (U32 call = 0; call < kCalls; ++call)
          up::for_each(own, kItems, [&](auto /*i*/) { up::atomic_add(view, view.size() - 1, 1); });
        own.finish();
      });
    }
  }
  EXPECT_EQ(q.download(cells), (std::vector<U32>{0, kThreads * kCalls * kItems}));
}

}  // namespace
}  // namespace conformance
