// A read out of range is an error only where its value is chosen.

#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

testing::AssertionResult reports(const up::Queue& q, const std::string& index) {
  return fails_with(up::Errc::out_of_range, {"read at index " + index + ",", "size 3"}, [&] { q.finish(); });
}

struct Three {
  up::Queue q;
  up::Buffer<I32> x = q.upload({5, 7, 12});
  Guarded<I32> y{q, 3};

  void map(const auto& f) const { up::map(q, up::iota(3), y.buffer(), f); }
};

DEVICE_TEST(GuardedReads, BySelect) {
  const auto items = random_items<U32>(kManyTiles);
  const auto x = q.upload(items);
  const auto steps = up::transform(up::iota(x.size()), [&](auto i) { return up::select(i > 0, x[i] - x[i - 1], 0U); });
  const Guarded<U32> y(q, x.size());
  up::map(q, steps, y.buffer());
  EXPECT_TRUE(y.holds(tabulate(x.size(), [&](std::size_t i) { return i > 0 ? items[i] - items[i - 1] : 0; })));
  up::inclusive_scan(q, steps, y.buffer());
  EXPECT_TRUE(y.holds(tabulate(x.size(), [&](std::size_t i) { return items[i] - items[0]; })));
}

DEVICE_TEST(GuardedReads, OneThatIsChosenStaysAnError) {
  const Three t{q};
  const auto neighbour = [&](I32 step) { t.map([&](auto i) { return up::select(i > 0, t.x[i + step], t.x[i + 1]); }); };
  neighbour(-1);
  EXPECT_TRUE(t.y.holds({7, 5, 7}));
  neighbour(1);
  EXPECT_TRUE(reports(q, "3"));
  t.map([&](auto i) { return up::select(i > 0, t.x[i - 1], 0) + t.x[i - 1]; });
  EXPECT_TRUE(reports(q, "-1"));
  t.map([&](auto i) { return t.x[i - 1] > 0 && i > 0; });
  EXPECT_TRUE(reports(q, "-1"));
}

DEVICE_TEST(GuardedReads, ByAndAndOr) {
  const Three t{q};
  t.map([&](auto i) { return (i < 2 && t.x[i + 1] > 9) + 2 * (i == 0 || t.x[i - 1] > 5); });
  EXPECT_TRUE(t.y.holds({2, 1, 2}));
}

DEVICE_TEST(GuardedReads, ByALoopThatHasEnded) {
  const Three t{q};
  const auto repeat = [&](U32 extra) {
    t.map([&](auto i) {
      const auto weight = t.x[i - 1];
      return std::get<1>(up::loop(
          std::tuple(0U, 0), [&](auto k, auto /*sum*/) { return k < i + extra; },
          [&](auto k, auto sum) { return std::tuple(k + 1, sum + weight); }));
    });
  };
  repeat(0);
  EXPECT_TRUE(t.y.holds({0, 5, 14}));
  repeat(1);
  EXPECT_TRUE(reports(q, "-1"));

  const auto look_ahead = [&](U32 end) {
    t.map([&](auto i) {
      return std::get<2>(up::loop(
          std::tuple(i, t.x[i], 0), [&](auto k, auto /*item*/, auto /*sum*/) { return k < end; },
          [&](auto k, auto item, auto sum) { return std::tuple(k + 1, t.x[k + 1], sum + item); }));
    });
  };
  look_ahead(3);
  EXPECT_TRUE(t.y.holds({24, 19, 12}));
  look_ahead(4);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"size 3"}, [&] { q.finish(); }));
}

DEVICE_TEST(GuardedReads, ByAMask) {
  const Three t{q};
  const auto shift = [&](U32 first) {
    up::fill(q, t.y.buffer(), -1);
    up::for_each(q, 3, [&](auto i) { up::store(t.y.buffer(), t.x[i - 1] / 7, t.x[i - 1], i >= first); });
  };
  shift(1);
  EXPECT_TRUE(t.y.holds({5, 7, -1}));
  shift(0);
  EXPECT_TRUE(reports(q, "-1"));
}

DEVICE_TEST(GuardedReads, ThroughALoopAndAFallback) {
  const Three t{q};
  const auto sum_of_two = [&](U32 last) {
    t.map([&](auto i) {
      const auto [end, sum] = up::loop(
          std::tuple(i, 0), [&](auto at, auto) { return at < i + 2; },
          [&](auto at, auto so_far) { return std::tuple(at + 1, so_far + t.x[at]); });
      return up::select(i <= last, sum, t.x.at_or(i, t.x[i + 9]));
    });
  };
  sum_of_two(1);
  EXPECT_TRUE(t.y.holds({12, 19, 12}));
  sum_of_two(2);
  EXPECT_TRUE(reports(q, "3"));
}

DEVICE_TEST(GuardedReads, MoreThanAByteCanNumber) {
  const Three t{q};
  SKIP_UNLESS(is_cpu(q), "a vendor's compiler would take too long");
  const auto pick = [&](I32 wanted) {
    t.map([&](auto /*i*/) {
      up::Value<I32> found = 0;
      for (I32 k = 0; k < 300; ++k) found = up::select(up::Value<I32>(k) == wanted, t.x[up::Value<I32>(k)], found);
      return found;
    });
  };
  pick(2);
  EXPECT_TRUE(t.y.holds({12, 12, 12}));
  pick(44);
  EXPECT_TRUE(reports(q, "44"));
}

/// A random expression of an item, which is traced, and run on the host as C++ would run it.
struct Tree {
  enum Kind : U8 { item, read, add, select, both, either, branch, search };

  Tree(std::mt19937& random, int depth) : kind(depth == 0 ? item : static_cast<Kind>(1 + random() % search)) {
    number = static_cast<I32>(random() % 4);
    for (int part = 0; part < 3 && kind != item; ++part) parts.emplace_back(random, std::max(depth - 1 - part % 2, 0));
  }

  [[nodiscard]] up::Value<I32> traced(const up::Buffer<I32>& x, const up::Value<I32>& v) const {
    const auto part = [&](std::size_t p) { return parts[p].traced(x, v); };
    switch (kind) {
      case read:
        return x[part(0)];
      case add:
        return part(0) + part(1);
      case select:
        return up::select(part(1) > 1, part(0), part(2));
      case both:
        return part(1) > 1 && part(0);
      case either:
        return part(1) > 1 || part(0);
      case branch:
        return up::cond(part(1) > 1, [&] { return part(0); }, [&] { return part(2); });
      case search:
        return up::loop(
            part(1), [&](auto at) { return at < 3 && parts[0].traced(x, at) < 2; }, [](auto at) { return at + 1; });
      default:
        return v >> (2 * number) & 3;
    }
  }

  /// Sets `is_bad` at a read out of range.
  I32 on_host(const std::vector<I32>& x, I32 v, bool& is_bad) const {
    const auto part = [&](std::size_t p) { return parts[p].on_host(x, v, is_bad); };
    switch (kind) {
      case read: {
        const auto at = static_cast<std::size_t>(part(0));
        is_bad |= at >= x.size();
        return at < x.size() ? x[at] : 0;
      }
      case add:
        return part(0) + part(1);
      case select:
      case branch:
        return part(1) > 1 ? part(0) : part(2);
      case both:
        return part(1) > 1 && part(0) != 0 ? 1 : 0;
      case either:
        return part(1) > 1 || part(0) != 0 ? 1 : 0;
      case search: {
        I32 at = part(1);
        while (at < 3 && parts[0].on_host(x, at, is_bad) < 2) ++at;
        return at;
      }
      default:
        return v >> (2 * number) & 3;
    }
  }

  Kind kind;
  I32 number;
  std::vector<Tree> parts;
};

DEVICE_TEST(GuardedReads, FailJustWhereCppWouldMakeABadRead) {
  const std::vector<I32> table = {2, 0, 3};
  const auto x = q.upload(table);
  std::size_t faults = 0;
  const unsigned quick_seeds = is_cpu(q) ? 24 : 4;
  for (unsigned seed = 1; seed <= (is_full_run() ? 200 : quick_seeds); ++seed) {
    std::mt19937 random(seed);
    const Tree tree(random, 4);
    const auto run = [&](const std::vector<I32>& items) {
      const auto buffer = q.upload(items);
      up::map(q, buffer, buffer, [&](auto v) { return tree.traced(x, v); });
      return q.download(buffer);
    };
    std::vector<I32> sound;
    std::vector<I32> want;
    for (I32 v = 0; v < 256; ++v) {
      bool is_bad = false;
      const I32 result = tree.on_host(table, v, is_bad);
      if (is_bad) {
        ++faults;
        ASSERT_TRUE(fails_with(up::Errc::out_of_range, {"size 3"}, [&] { run({v}); })) << seed << ", " << v;
      } else {
        sound.push_back(v);
        want.push_back(result);
      }
    }
    ASSERT_EQ(run(sound), want) << seed;
  }
  EXPECT_GT(faults, 0U);
}

}  // namespace
}  // namespace conformance
