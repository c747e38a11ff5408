// Lambdas that treat the host's code as if it ran for each item.

#include <random>
#include <stdexcept>
#include <tuple>

#include "support/refusals.hpp"

namespace conformance {
namespace {

DEVICE_TEST(TracingMistakes, AssigningToAnOuterValue) {
  const Refusals r{q};
  const auto is_refused = [&](const auto& f) {
    return r.refuses({"map", "declared outside", "up::select"}, [&] { up::map(q, r.x, r.y, f); });
  };
  EXPECT_TRUE(is_refused([](auto v) {
    auto result = v;
    const auto negated = -v;
    up::cond(v < 0, [&] { result = negated; });
    return result;
  }));
  EXPECT_TRUE(is_refused([](auto v) {
    auto step = v;
    return up::loop(v, [](auto sum) { return sum < 100; }, [&](auto sum) { return sum + ++step; });
  }));
  EXPECT_TRUE(is_refused([](auto v) {
    const auto outer = [&] {
      std::tuple pair(v, v);
      return up::cond(v > 1, [&] { return std::get<0>(pair = std::tuple(v, v)); }, [&] { return v; });
    };
    return up::cond(v > 0, outer, [&] { return v; });
  }));
}

DEVICE_TEST(TracingMistakes, ABodyMayAssignToItsOwnValues) {
  const Guarded<I32> y(q, 2);
  up::map(q, q.upload({1, -4}), y.buffer(), [](auto v) {
    const auto doubled = [&] {
      auto own = v;
      own *= 2;
      return own;
    };
    auto result = up::cond(v < 0, doubled, [&] { return v; });
    result = up::loop(result, [](auto n) { return n < 3; }, [](auto n) { return n += 5; });
    return result += 100;
  });
  EXPECT_TRUE(y.holds({106, 107}));
}

DEVICE_TEST(TracingMistakes, ACondThatOnlyChangesTheHost) {
  const Refusals r{q};
  for (const bool has_two_sides : {false, true}) {
    EXPECT_TRUE(r.refuses({"map", "stores nothing", "up::select"}, [&] {
      up::map(q, r.x, r.y, [&](auto v) {
        int sign = 1;
        has_two_sides ? up::cond(v < 0, [&] { sign = -1; }, [&] { sign = 1; }) : up::cond(v < 0, [&] { sign = -1; });
        return v * sign;
      });
    }));
  }
  const auto y = Guarded<I32>::copy_of(q, {0, 0});
  up::for_each(q, 2, [&](auto i) { up::cond(i == 0U, [] {}, [&] { up::store(y.buffer(), i, 9); }); });
  EXPECT_TRUE(y.holds({0, 9}));
}

DEVICE_TEST(TracingMistakes, HostStateThatMovesOn) {
  const Refusals r{q};
  const I32 gain = 3;
  up::map(q, r.x, q.allocate<I32>(r.x.size()), [gain](auto v) { return v + gain; });  // the very same kernel
  std::minstd_rand random(1);
  I32 count = 0;
  const auto is_refused = [&](const auto& call) { return r.refuses({"generator", "counter", "up::iota"}, call); };
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_TRUE(is_refused([&] { up::map(q, r.x, r.y, [&](auto v) { return v + static_cast<I32>(random()); }); }));
  }
  EXPECT_TRUE(is_refused([&] { up::map(q, r.x, r.y, [next = 0](auto v) mutable { return v + next++; }); }));
  EXPECT_TRUE(is_refused([&] { up::for_each(q, r.x, [&](auto v) { up::store(r.y, count++, v); }); }));
  const auto numbered = up::transform(r.x, [&](auto v) { return v + count++; });
  EXPECT_TRUE(is_refused([&] { up::inclusive_scan(q, up::by_key(numbered, r.x), r.y); }));
  EXPECT_TRUE(is_refused([&] { up::inclusive_scan(q, numbered, r.y, up::plus, up::Carry<I32>()); }));
  EXPECT_TRUE(is_refused([&] { up::copy_if(q, r.x, r.y, [&](auto v) { return v > count++; }); }));
  std::size_t offset = 0;
  const auto table = q.upload({1, 2, 3});
  EXPECT_TRUE(is_refused([&] { up::map(q, r.x, r.y, [&](auto v) { return table.slice(offset++, 1)[v * 0]; }); }));
}

DEVICE_TEST(TracingMistakes, ALambdaMayMakeBuffersAndScalars) {
  const auto x = q.upload({1, 0});
  up::map(q, x, x, [&](auto v) { return q.upload({10, 20})[v] + up::reduce(q, up::iota<I32>(3)); });
  EXPECT_TRUE(same(q.download(x), {23, 13}));
}

DEVICE_TEST(TracingMistakes, LaterCallsTraceOnce) {
  const auto x = q.upload({1, 2});
  int traces = 0;
  const auto call = [&] {
    up::map(q, x, x, [&](auto v) {
      ++traces;
      return v + 1;
    });
  };
  call();
  traces = 0;
  call();
  EXPECT_EQ(traces, 1);
  EXPECT_TRUE(same(q.download(x), {3, 4}));
}

DEVICE_TEST(TracingMistakes, CatchingWhatLeftABody) {
  const Refusals r{q};
  const auto fail = [](auto v) -> decltype(v) { throw std::range_error("not today"); };
  const auto is_refused = [&](const auto& body) {
    return r.refuses({"exception", "catch it inside"}, [&] {
      up::map(q, r.x, r.y, [&](auto v) {
        try {
          v = body(v);
        } catch (const std::range_error&) {
          v = -v;
        }
        return v;
      });
    });
  };
  EXPECT_TRUE(is_refused([&](auto v) { return up::cond(v < 0, [&] { return fail(v); }, [&] { return v; }); }));
  EXPECT_TRUE(is_refused([&](auto v) { return up::loop(v, [](auto n) { return n < 9; }, fail); }));
  EXPECT_THROW(up::map(q, r.x, r.y, [&](auto v) { return up::loop(v, fail, fail); }), std::range_error);
  EXPECT_TRUE(does_ordinary_work(q));
}

DEVICE_TEST(TracingMistakes, ACarryWithinItsOwnCall) {
  const Refusals r{q};
  const up::Carry<I32> carry;
  const auto nested = up::transform(r.x, [&](auto v) { return v + up::reduce(q, r.x, up::plus, carry); });
  EXPECT_TRUE(r.refuses({"Carry is in use"}, [&] { up::inclusive_scan(q, nested, r.y, up::plus, carry); }));
  EXPECT_EQ(up::reduce(q, up::iota<I32>(4), up::plus, carry).get(), 6);
}

}  // namespace
}  // namespace conformance
