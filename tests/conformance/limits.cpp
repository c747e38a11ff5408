// The stated limits: a call at each one works, and a call past it is refused.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <functional>
#include <iterator>
#include <string>
#include <vector>

#include "support/bins.hpp"

namespace conformance {
namespace {

template <class T>
struct Four {
  T a, b, c, d;
};
template <class T>
UPSWEEP_STRUCT(Four<T>, a, b, c, d);

using Bytes128 = Four<Four<U64>>;
struct Bytes256 {
  Bytes128 low, high;
};
UPSWEEP_STRUCT(Bytes256, low, high);

struct Bytes257 {
  Bytes256 most;
  U8 more;
};
UPSWEEP_STRUCT(Bytes257, most, more);

using Bytes1024 = Four<Bytes256>;

template <class To, class From>
std::vector<To> recast(const std::vector<From>& items) {
  std::vector<To> others(items.size() * sizeof(From) / sizeof(To));
  std::memcpy(others.data(), items.data(), items.size() * sizeof(From));
  return others;
}

testing::AssertionResult is_past(const up::Queue& q, const std::string& limit, const std::function<void()>& call) {
  if (auto result = fails_with(up::Errc::unsupported, {"limit", limit, q.device().id()}, call); !result) return result;
  return does_ordinary_work(q);
}

DEVICE_TEST(Limits, Operations) {
  const auto x = q.upload(random_items<U32>(100));
  // A round is four operations, two of them host numbers. Vendors' compilers are too slow for the longest, so they get
  // just more numbers than a kernel's parameters hold.
  const U32 rounds = is_cpu(q) ? 16'000 : 140;
  const auto stir = [](auto v, U64 count) {
    for (U64 i = 0; i < count; ++i) v = (v ^ static_cast<U32>(i)) * static_cast<U32>(2 * i + 1);
    return v;
  };
  const Guarded<U32> y(q, x.size());
  up::map(q, x, y.buffer(), [&](auto v) { return stir(v, rounds); });
  const auto items = q.download(x);
  EXPECT_TRUE(y.holds(tabulate(items.size(), [&](std::size_t i) { return stir(items[i], rounds); })));
  EXPECT_TRUE(is_past(q, "65000", [&] { up::map(q, x, x, [&](auto v) { return stir(v, UINT64_MAX); }); }));
  const auto call_often = [](auto v) {
    auto result = up::cast<float>(v);
    for (int i = 0; i < 4000; ++i) result = up::exp(result);
    return result;
  };
  EXPECT_TRUE(is_past(q, "65000", [&] { up::map(q, x, x, call_often); }));
}

DEVICE_TEST(Limits, Buffers) {
  std::vector<up::Buffer<U32>> inputs(99);
  for (U32 i = 0; i < inputs.size(); ++i) inputs[i] = q.upload<U32>({i, 1});
  const Guarded<U32> y(q, 2);
  const auto add_all = [&] {
    up::map(q, up::iota<U32>(2), y.buffer(), [&](auto i) {
      auto sum = i;
      for (const auto& input : inputs) sum = sum + input[i];
      return sum;
    });
  };
  add_all();
  EXPECT_TRUE(y.holds({98 * 99 / 2, 100}));
  inputs.push_back(q.upload<U32>({0, 0}));
  EXPECT_TRUE(is_past(q, "100", add_all));
}

DEVICE_TEST(Limits, ABufferCountsOnce) {
  const auto x = Guarded<U32>::copy_of(q, {0, 10});
  const auto ones = q.upload<U32>({1, 1});
  up::for_each(q, 2, [&](auto i) {
    for (int round = 0; round < 120; ++round) up::store(x.buffer(), i, x.buffer()[i] + ones[i]);
  });
  EXPECT_TRUE(x.holds({120, 130}));

  const auto all = q.upload(std::vector<U32>(200, 1));
  up::for_each(q, 2, [&](auto i) {
    for (U32 b = 0; b < 100; ++b) up::store(all.slice(2UL * b, 2), i, all.slice(2UL * b, 2)[i] + b);
  });
  EXPECT_TRUE(same(q.download(all), tabulate(200, [](std::size_t i) { return static_cast<U32>(1 + i / 2); })));
}

DEVICE_TEST(Limits, Nesting) {
  const Guarded<U32> y(q, 3);
  const auto x = q.upload<U32>({0, 63, 64});
  const auto count_up_to = [&](U32 depth) {
    up::for_each(q, 3, [&](auto i) {
      const auto item = x[i];
      const std::function<void(U32)> descend = [&](U32 level) {
        up::store(y.buffer(), 2 - i, level);
        if (level < depth) up::cond(item > level, [&] { descend(level + 1); });
      };
      descend(0);
    });
  };
  count_up_to(64);
  EXPECT_TRUE(y.holds({64, 63, 0}));
  EXPECT_TRUE(is_past(q, "64", [&] { count_up_to(65); }));
}

DEVICE_TEST(Limits, Accumulator) {
  constexpr std::size_t kFields = sizeof(Bytes256) / sizeof(U64);
  auto words = random_items<U64>(kFields * 3001);
  const auto x = q.upload(recast<Bytes256>(words));
  up::inclusive_scan(q, x, x);
  for (std::size_t i = kFields; i < words.size(); ++i) words[i] += words[i - kFields];
  EXPECT_TRUE(same(recast<U64>(q.download(x)), words));
  const auto wider = q.upload(std::vector<Bytes257>(2));
  EXPECT_TRUE(is_past(q, "256", [&] { up::inclusive_scan(q, wider, wider); }));
}

// A table's terms would pass the limit that these do not.
DEVICE_TEST(ByIndex, TakesMoreFieldsThanATableCan) {
  using Words = Four<Four<Four<U32>>>;
  constexpr std::size_t kFields = sizeof(Words) / sizeof(U32);
  const auto items = random_items<U32>(3 * kFields);
  const auto y = q.allocate<Words>(1);
  up::reduce(q, up::by_index(q.upload(recast<Words>(items)), q.upload<U32>({0, 0, 0})), y);
  const auto sum = [&](std::size_t f) { return items[f] + items[kFields + f] + items[2 * kFields + f]; };
  EXPECT_TRUE(same(recast<U32>(q.download(y)), tabulate(kFields, sum)));
}

// Sums of floats take their own tree in each segment, however wide the accumulator.
DEVICE_TEST(Limits, AccumulatorOfSegmentsAndGroups) {
  NEEDS_EXACT(q);
  using Floats = Four<Four<Four<float>>>;
  constexpr std::size_t kFields = sizeof(Floats) / sizeof(float);
  const Segments segments = Segments::by_offsets({1, 0, 2, 3, 5, 17, 1025, 64, 2300});
  const auto items = random_items<float>(kFields * segments.size());
  const auto x = q.upload(recast<Floats>(items));
  const auto check = [&](Form form, const auto& in, const std::vector<U32>& indices) {
    const auto y = q.allocate<Floats>(segments.outputs(form));
    fold(q, form, in, y, up::plus);
    return same(recast<float>(q.download(y)), for_each_column(items, kFields, [&](const std::vector<float>& field) {
                  return expected_by_index(form, field, indices, segments.count(), reference::plus);
                }));
  };
  const auto offsets = q.upload(segments.offsets());
  EXPECT_TRUE(check(Form::reduce, up::by_offsets(x, offsets), segments.owners()));
  EXPECT_TRUE(check(Form::inclusive, up::by_offsets(x, offsets), segments.owners()));
  if (!tries_everything(q)) return;
  const auto indices = shuffled(segments.owners());
  EXPECT_TRUE(check(Form::reduce, up::by_index(x, q.upload(indices)), indices));
  EXPECT_TRUE(check(Form::exclusive, up::group_by(x, q.upload(indices)), indices));

  const auto wider = q.upload(std::vector<Bytes257>(2));
  EXPECT_TRUE(is_past(q, "256", [&] { up::inclusive_scan(q, up::by_offsets(wider, q.upload({0, 2})), wider); }));
}

// The fields' numbers pass 32, which is also in the name of their type.
DEVICE_TEST(Limits, AnAccumulatorOfManyFloats) {
  using Floats = Four<Four<Four<float>>>;
  constexpr std::size_t kFields = sizeof(Floats) / sizeof(float);
  const auto items = tabulate(kFields * 301, [](std::size_t i) { return static_cast<float>(i); });
  std::vector<float> sums(kFields);
  for (std::size_t i = 0; i < items.size(); ++i) sums[i % kFields] += items[i];  // whole, and below 2^24
  const Floats total = up::reduce(q, q.upload(recast<Floats>(items))).get();
  EXPECT_TRUE(same(recast<float>(std::vector{total}), sums));
}

DEVICE_TEST(Limits, CopyIfTakesTheLargestStruct) {
  const auto items = recast<Bytes1024>(random_items<U64>(sizeof(Bytes1024) / sizeof(U64) * 5001));
  const auto is_kept = [](auto item) { return item.d.high.c.b % 3U == 0U; };
  std::vector<Bytes1024> kept;
  std::ranges::copy_if(reversed(items), std::back_inserter(kept), is_kept);
  const auto out = q.allocate<Bytes1024>(kept.size());
  EXPECT_EQ(up::copy_if(q, up::reverse(q.upload(items)), out, is_kept).get(), kept.size());
  EXPECT_TRUE(same(recast<U64>(q.download(out)), recast<U64>(kept)));
}

}  // namespace
}  // namespace conformance
