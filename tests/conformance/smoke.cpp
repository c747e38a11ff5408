// About two dozen small kernels, for simulators too slow to run the rest.

#include <tuple>

#include "support/segments.hpp"

namespace conformance {
namespace {

constexpr std::size_t kMost = 20'011;

Cases smoke_cases(const Forms& forms) { return cases(forms, {0, 1, 67, 4097, kMost}); }

DEVICE_TEST(Smoke, Map) {
  for (const std::size_t n : {std::size_t{1}, std::size_t{67}, kMost}) {
    const auto x = random_items<float>(n, 1, Data::whole);
    const auto k = random_items<U8>(n);
    const Guarded<float> y(q, n);
    up::map(q, up::zip(q.upload(x), q.upload(k)), y.buffer(), [](auto a, auto b) { return 2 * a + b; });
    EXPECT_TRUE(y.holds(tabulate(n, [&](std::size_t i) { return 2 * x[i] + static_cast<float>(k[i]); })));
  }
}

DEVICE_TEST(Smoke, GatherAndStore) {
  const auto items = random_items<I32>(4099);
  const auto x = q.upload(items);
  const Guarded<I32> y(q, items.size());
  const auto mirror = [&](std::size_t count) {
    up::for_each(q, count, [&](auto i) { up::store(y.buffer(), items.size() - 1 - i, x[i]); });
    q.finish();
  };
  mirror(items.size());
  EXPECT_TRUE(y.holds(reversed(items)));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {}, [&] { mirror(items.size() + 1); }));
  EXPECT_TRUE(y.holds(reversed(items)));
}

DEVICE_TEST(Smoke, FloatSums) {
  const auto items = random_items<float>(kMost, 1, q.device().info().exact ? Data::noise : Data::whole);
  const auto want = prefixes(0.0F, reference::inclusive_scan(items));
  EXPECT_TRUE(buffer_folds_to(q, smoke_cases({Form::inclusive, Form::exclusive, Form::reduce}), items, want, up::plus));
}

DEVICE_TEST(Smoke, OrderOfAUserOperator) {
  const auto items = random_items<U32>(kMost);
  const auto want = prefixes(7U, reference::inclusive_scan(items, kMix, 7U));
  EXPECT_TRUE(buffer_folds_to(q, smoke_cases({Form::inclusive, Form::exclusive_and_total, Form::reduce}), items, want,
                              kMix, 7U));
}

DEVICE_TEST(Smoke, BytesReversedAndMisaligned) {
  const auto items = random_items<U8>(kMost);
  const auto x = Guarded<U8>::copy_of(q, items, 1);
  const Guarded<U32> y(q, kMost, 3);
  up::inclusive_scan(q, up::reverse(x.buffer()), y.buffer());
  EXPECT_TRUE(y.holds(reference::inclusive_scan<U32>(reversed(items))));
  EXPECT_EQ(up::reduce(q, x.buffer()).get(), reference::reduce<U64>(items));
}

DEVICE_TEST(Smoke, PairsInPlace) {
  const auto scales = random_items<U32>(kMost, 1, Data::factors);
  const auto offsets = random_items<U32>(kMost, 2);
  const auto x = Guarded<U32>::copy_of(q, offsets);
  up::inclusive_scan(q, up::zip(q.upload(scales), x.buffer()), up::zip(up::discard, x.buffer()), kAffine);
  EXPECT_TRUE(x.holds(column<1>(reference::inclusive_scan(zipped(scales, offsets), kAffine))));
}

DEVICE_TEST(Smoke, Rows) {
  EXPECT_TRUE(follows_the_tree(q, Segments::rows(211, 33), {Form::inclusive, false}));
  EXPECT_TRUE(follows_the_tree(q, Segments::rows(2, 8193), {Form::reduce, true}));
}

DEVICE_TEST(Smoke, Columns) {
  EXPECT_TRUE(follows_the_tree(q, Segments::columns(2001, 3), {Form::exclusive, true}));
  EXPECT_TRUE(follows_the_tree(q, Segments::along({2, 67, 40}, 1), {Form::reduce, false}));
}

DEVICE_TEST(Smoke, RaggedSegments) {
  EXPECT_TRUE(follows_the_tree(q, Segments::by_offsets({0, 3, 0, 0, 9000, 1, 70, 0}), {Form::reduce, true}));
  EXPECT_TRUE(follows_the_tree(q, Segments::by_key({3, 9000, 1, 70}), {Form::inclusive, false}));
}

}  // namespace
}  // namespace conformance
