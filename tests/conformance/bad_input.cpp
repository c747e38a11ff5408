// A refused call names itself, the device and the cause, writes nothing, and leaves the queue usable.

#include <cstdint>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "support/refusals.hpp"

namespace conformance {
namespace {

DEVICE_TEST(BadInput, SizesThatDiffer) {
  const Refusals t{q};
  const auto shorter = t.x.slice(0, 98);
  EXPECT_TRUE(t.refuses({"map", "98", "100"}, [&] { up::map(q, shorter, t.y); }));
  EXPECT_TRUE(t.refuses({"map", "98", "100"}, [&] { up::map(q, t.y, shorter); }));
  EXPECT_TRUE(t.refuses({"map", "98", "100"}, [&] { up::map(q, t.x + shorter, t.y); }));
  EXPECT_TRUE(t.refuses({"map", "98", "100"}, [&] { up::map(q, t.x + up::iota<I32>(98), t.y); }));
  EXPECT_TRUE(t.refuses({"map", "100"}, [&] { up::map(q, up::Buffer<I32>(), t.y); }));
  EXPECT_TRUE(t.refuses({"inclusive_scan", "99", "100"}, [&] { up::inclusive_scan(q, t.x.slice(0, 99), t.y); }));
  EXPECT_TRUE(t.refuses({"exclusive_scan", "98", "100"}, [&] { up::exclusive_scan(q, shorter, t.y); }));
  EXPECT_TRUE(t.refuses({"reduce", "100"}, [&] { up::reduce(q, t.x, t.y); }));
  EXPECT_TRUE(t.refuses({"reduce"}, [&] { up::reduce(q, t.x, t.y.slice(0, 0)); }));
  EXPECT_TRUE(t.refuses({"write", "98", "100"}, [&] { q.write(t.x, std::vector<I32>(98)); }));
  EXPECT_TRUE(t.refuses({"read", "98", "100"}, [&] { q.read(t.x, std::vector<I32>(98)); }));
}

DEVICE_TEST(BadInput, SizesThatDifferInAZip) {
  const Refusals t{q};
  const auto in = up::zip(up::iota<I32>(99), up::iota<I32>(99));
  EXPECT_TRUE(t.refuses({"map", "99", "100"}, [&] { up::map(q, in, up::zip(t.x.slice(0, 99), t.y)); }));
  EXPECT_TRUE(
      t.refuses({"exclusive_scan", "99", "100"}, [&] { up::exclusive_scan(q, in, up::zip(t.x.slice(0, 99), t.y)); }));
  // Even a part that the function ignores.
  EXPECT_TRUE(t.refuses({"map", "98", "100"}, [&] {
    up::map(q, up::zip(t.x, t.x.slice(0, 98)), t.y, [](auto used, auto) { return used; });
  }));
}

DEVICE_TEST(BadInput, TheLargestSizeIsNoWildcard) {
  const Refusals t{q};
  EXPECT_TRUE(t.refuses({"map"}, [&] { up::map(q, up::iota<I32>(SIZE_MAX), t.y); }));
  EXPECT_TRUE(t.refuses({"exclusive_scan"}, [&] { up::exclusive_scan(q, up::iota<I32>(SIZE_MAX), t.y.slice(0, 0)); }));
}

DEVICE_TEST(BadInput, PartialOverlap) {
  const Refusals t{q};
  const auto head = t.x.slice(0, 99);
  const auto tail = t.x.slice(1, 99);
  EXPECT_TRUE(t.refuses({"map", "overlap"}, [&] { up::map(q, head, tail); }));
  EXPECT_TRUE(t.refuses({"map", "overlap"}, [&] { up::map(q, head + tail, head); }));
  EXPECT_TRUE(t.refuses({"map", "overlap"}, [&] { up::map(q, t.x.slice(0, 50), t.x.slice(49, 50)); }));
  EXPECT_TRUE(t.refuses({"inclusive_scan", "overlap"}, [&] { up::inclusive_scan(q, tail, head); }));
  EXPECT_TRUE(t.refuses({"exclusive_scan", "overlap"}, [&] { up::exclusive_scan(q, tail, t.x); }));
  EXPECT_TRUE(t.refuses({"reduce", "overlap"}, [&] { up::reduce(q, t.x, t.x.slice(0, 1)); }));
}

DEVICE_TEST(BadInput, OverlapInAnotherOrder) {
  const Refusals t{q};
  const auto twice = up::zip(t.x, t.x);
  EXPECT_TRUE(t.refuses({"map", "overlap"}, [&] { up::map(q, up::reverse(t.x), t.x); }));
  EXPECT_TRUE(t.refuses({"map", "overlap"}, [&] { up::map(q, twice, up::zip(t.y, t.y)); }));
  EXPECT_TRUE(t.refuses({"map", "overlap"}, [&] { up::map(q, t.x, t.y, [&](auto v) { return t.y[v]; }); }));
  EXPECT_TRUE(t.refuses({"map", "overlap"}, [&] {
    up::map(q, t.x, t.y, [&](auto v) {
      up::store(t.y, v, v);
      return v;
    });
  }));
  EXPECT_TRUE(t.refuses({"inclusive_scan", "overlap"},
                        [&] { up::inclusive_scan(q, t.x, t.y, [&](auto a, auto b) { return t.y[a + b]; }); }));
}

DEVICE_TEST(BadInput, ABufferOfAnotherDevice) {
  const std::vector<up::DeviceInfo> all = is_cpu(q) ? up::devices() : std::vector{up::Device("cpu").info()};
  const auto found = std::ranges::find_if(all, [&](const up::DeviceInfo& info) { return info.id != q.device().id(); });
  SKIP_UNLESS(found != all.end(), "there is no second device");

  const up::Queue other{up::Device(found->id)};
  const Guarded<I32> foreign(other, 100);
  const auto& z = foreign.buffer();
  const auto total = up::reduce(other, z);
  const Refusals t{q};
  EXPECT_TRUE(t.refuses({"map", found->id}, [&] { up::map(q, z, t.y); }));
  EXPECT_TRUE(t.refuses({"inclusive_scan", found->id}, [&] { up::inclusive_scan(q, t.x, z); }));
  EXPECT_TRUE(t.refuses({"map", found->id}, [&] { up::map(q, t.x, t.y, [&](auto v) { return z[v]; }); }));
  EXPECT_TRUE(t.refuses({"map", found->id}, [&] { up::map(q, t.x + total, t.y); }));
  EXPECT_TRUE(t.refuses({"write", found->id}, [&] { q.write(z, std::vector<I32>(100)); }));
  EXPECT_TRUE(t.refuses({found->id}, [&] { std::ignore = q.download(z); }));
  EXPECT_TRUE(t.refuses({"elapsed", found->id}, [&] { up::elapsed(q.record(), other.record()); }));
  EXPECT_TRUE(foreign.is_untouched());
}

DEVICE_TEST(BadInput, ASliceOutOfRange) {
  const auto x = q.allocate<I32>(200).slice(50, 100);
  for (const auto& range :
       {std::pair<std::size_t, std::size_t>{0, 101}, {101, 0}, {60, 41}, {SIZE_MAX, 2}, {2, SIZE_MAX}}) {
    EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"slice", "100"},
                           [&] { std::ignore = x.slice(range.first, range.second); }));
  }
}

DEVICE_TEST(BadInput, ASizeTooLarge) {
  const Refusals t{q};
  EXPECT_TRUE(t.refuses({"allocate"}, [&] { std::ignore = q.allocate<I64>((std::size_t{1} << 61) + 1); }));
  for (const std::size_t bytes : {std::size_t{1} << 50, SIZE_MAX / 2}) {
    EXPECT_TRUE(fails_with(up::Errc::out_of_memory, {"allocate", q.device().id()},
                           [&] { std::ignore = q.allocate<U8>(bytes); }));
  }
  EXPECT_TRUE(does_ordinary_work(q));
}

DEVICE_TEST(BadInput, AStoreInAPureFunction) {
  const Refusals t{q};
  const auto storing = [&](auto v, auto...) {
    up::store(t.y, 0, v);
    return v;
  };
  const auto in = up::transform(t.x, storing);
  EXPECT_TRUE(t.refuses({"map", "store"}, [&] { up::map(q, in, up::discard); }));
  EXPECT_TRUE(t.refuses({"reduce", "store"}, [&] { std::ignore = up::reduce(q, in); }));
  EXPECT_TRUE(t.refuses({"inclusive_scan", "store"}, [&] { up::inclusive_scan(q, t.x, t.x, storing); }));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {}, [&] { up::store(t.y, 0, 1); }));
}

DEVICE_TEST(BadInput, AValueOutsideItsFunction) {
  const Refusals t{q};
  up::Value<I32> kept;
  const auto use = [&](auto v) { return v + kept; };
  const auto keep = [&](auto v) { return kept = v; };
  EXPECT_TRUE(t.refuses({"map"}, [&] { up::map(q, t.x, t.y, use); }));  // never assigned

  up::map(q, t.x, q.allocate<I32>(100), keep);
  EXPECT_TRUE(t.refuses({"map", "outside"}, [&] { up::map(q, t.x, t.y, use); }));
  EXPECT_TRUE(t.refuses({"inclusive_scan", "outside"}, [&] {
    up::inclusive_scan(q, up::transform(t.x, keep), t.y, [&](auto a, auto b) { return use(a) + b; });
  }));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"outside"}, [&] { std::ignore = kept + 1; }));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"outside"}, [&] { std::ignore = t.x[0]; }));
}

DEVICE_TEST(BadInput, ALambdaThatThrows) {
  const Guarded<I32> y(q, 100);
  const auto throwing = [&](auto i) {
    up::store(y.buffer(), i, 1);
    throw std::logic_error("the user's own");
  };
  EXPECT_THROW(up::for_each(q, 100, throwing), std::logic_error);
  EXPECT_TRUE(y.is_untouched());
  EXPECT_TRUE(does_ordinary_work(q));
}

}  // namespace
}  // namespace conformance
