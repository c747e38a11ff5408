// Any byte but 0 is true, and a logical operator gives 0 or 1.

#include <cstring>
#include <span>
#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

struct Flagged {
  bool flag;
  U8 number;
};
UPSWEEP_STRUCT(Flagged, flag, number);

/// A buffer with these very bytes, as another library might have left it.
template <class T>
up::Buffer<T> from_bytes(const up::Queue& q, const std::vector<U8>& bytes) {
  return q.upload(std::span(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)));
}

DEVICE_TEST(Truth, CountsAnyByteButZeroOnce) {
  EXPECT_EQ(up::reduce(q, from_bytes<bool>(q, {0, 2, 255})).get(), 2U);
  const auto bytes = random_items<U8>(kManyTiles);
  const auto flags = tabulate(bytes.size(), [&](std::size_t i) { return bytes[i] != 0 ? 1U : 0U; });
  const auto mask = from_bytes<bool>(q, bytes);
  const auto counts = reference::inclusive_scan(flags);
  EXPECT_EQ(up::reduce(q, mask).get(), counts.back());
  const Guarded<U32> out(q, bytes.size());
  up::inclusive_scan(q, mask, out.buffer());
  EXPECT_TRUE(out.holds(counts));
}

DEVICE_TEST(Truth, IsTheSameWhereverItIsReadFrom) {
  const auto mask = from_bytes<bool>(q, {0, 2, 255, 1});
  const auto structs = from_bytes<Flagged>(q, {0, 9, 2, 9, 255, 9, 1, 9});
  const Guarded<U32> out(q, 4);
  up::map(q, up::zip(up::iota(4), mask, up::reverse(mask), structs), out.buffer(),
          [&](auto i, auto own, auto last, auto item) {
            return own + 2 * last + 4 * item.flag + 8 * mask[3 - i] + 16 * mask.at_or(i + 1, true) +
                   32 * structs[i ^ 1U].flag + 64 * (own == last) + 128 * (own && item.flag);
          });
  EXPECT_TRUE(out.holds({2 + 8 + 16 + 32, 255 - 32, 255, 1 + 4 + 16 + 32 + 128}));
  EXPECT_EQ(up::reduce(q, up::by_key(up::iota<U32>(4), mask), out.buffer()).get(), 2U);
  EXPECT_EQ(up::argmax(q, from_bytes<bool>(q, {0, 1, 255})).get().index, 1U);
}

DEVICE_TEST(Truth, ReachesTheHostAsZeroOrOne) {
  const std::vector<bool> want = {false, true, true};
  EXPECT_EQ(q.download(from_bytes<bool>(q, {0, 2, 255})), want);
  EXPECT_EQ(q.download(q.upload(want)), want);
  EXPECT_EQ(q.download(q.upload<bool>(want)), want);
  const Flagged item = q.download(from_bytes<Flagged>(q, {2, 9}))[0];
  EXPECT_EQ(std::memcmp(&item, "\1\11", 2), 0);
}

DEVICE_TEST(Truth, ALoneItemUnderALogicalOperator) {
  const auto five = q.upload({5});
  EXPECT_EQ(up::reduce(q, five, up::logical_and).get(), 1);
  EXPECT_EQ(up::reduce(q, five, [](auto a, auto b) { return a || b; }).get(), 1);
  EXPECT_EQ(up::reduce(q, five.slice(0, 0), up::logical_and, 9).get(), 1);
  EXPECT_EQ(up::reduce(q, up::zip(five, five * 0.5F), up::equal).get(), std::tuple(1, 1.0F));

  const auto x = q.upload({512, 0});
  const Guarded<U8> bytes(q, 2);
  up::inclusive_scan(q, x, bytes.buffer(), up::logical_or);
  EXPECT_TRUE(bytes.holds({1, 1}));
  up::reduce(q, up::rows(x, 1), bytes.buffer(), up::logical_or);
  EXPECT_TRUE(bytes.holds({1, 0}));
  up::inclusive_scan(q, up::by_key(up::reverse(x), x), bytes.buffer(), up::logical_or);
  EXPECT_TRUE(bytes.holds({0, 1}));
  up::inclusive_scan(q, x, bytes.buffer(), up::logical_and, up::Carry<int>());
  EXPECT_TRUE(bytes.holds({1, 0}));
}

}  // namespace
}  // namespace conformance
