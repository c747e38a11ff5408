// Short segments and columns, which the CPU takes one to a lane. Each must still have its own tree.

#include <tuple>
#include <utility>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

/// Each class of lengths alone, and then mixed.
std::vector<Segments> short_segments() {
  std::vector<Segments> shapes;
  for (const std::size_t length : Sizes{1, 2, 4, 5, 8, 15, 16, 17, 32, 48, 100, 255, 256})
    shapes.push_back(Segments::by_offsets(Sizes(20'000 / length, length)));
  const auto noise = random_items<U32>(1500);
  for (const std::size_t limit : Sizes{3, 5, 9, 17, 40, 300})
    shapes.push_back(Segments::by_offsets(tabulate(noise.size(), [&](std::size_t s) { return noise[s] % limit; })));
  shapes.push_back(Segments::by_offsets(skewed_lengths(5000)));
  return shapes;
}

template <class T, class Op, class HostOp, class... Init>
void check_short_segments(const up::Queue& q, Op op, HostOp on_host, Init... init) {
  for (const Segments& segments : short_segments()) {
    const auto items = random_items<T>(segments.size());
    for (const Form form : {Form::reduce, Form::inclusive, Form::exclusive}) {
      const auto x = Guarded<T>::copy_of(q, items);
      const auto y = form == Form::reduce ? Guarded<T>(q, segments.count()) : x;
      fold(q, form, up::by_offsets(x.buffer(), q.upload(segments.bounds())), y.buffer(), op, init...);
      ASSERT_TRUE(y.holds(segments.expected(form, items, on_host, init...))) << segments.describe(form);
    }
  }
}

DEVICE_TEST(SideBySide, ShortSegmentsOfFloats) {
  NEEDS_EXACT(q);
  check_short_segments<float>(q, up::plus, reference::plus);
  check_short_segments<float>(q, up::plus, reference::plus, 0.3F);
}

DEVICE_TEST(SideBySide, ShortSegmentsOfWideItems) {
  NEEDS_EVERY_KERNEL(q);
  check_short_segments<I64>(q, up::max, reference::max);
  NEEDS_EXACT(q);
  NEEDS_DOUBLE(q);
  check_short_segments<double>(q, up::plus, reference::plus);
}

DEVICE_TEST(SideBySide, SegmentsThatGatherFromALargeTable) {
  NEEDS_EXACT(q);
  const auto table = random_items<float>(200'000);
  const auto x = q.upload(table);
  const auto noise = random_items<U32>(3000);
  const Segments segments = Segments::by_offsets(
      tabulate(noise.size(), [&](std::size_t s) -> std::size_t { return noise[s] % (s % 200 == 0 ? 9000 : 40); }));
  auto indices = random_items<U32>(segments.size(), 1);
  for (U32& index : indices) index %= 200'000;
  const auto items = tabulate(indices.size(), [&](std::size_t i) { return table[indices[i]]; });
  const Guarded<float> y(q, segments.count());
  const auto reduce = [&](auto... init) {
    const auto gathered = up::transform(q.upload(indices), [&](auto index) { return x[index]; });
    up::reduce(q, up::by_offsets(gathered, q.upload(segments.offsets())), y.buffer(), up::plus, init...);
  };
  reduce();
  EXPECT_TRUE(y.holds(segments.expected(Form::reduce, items, reference::plus)));
  reduce(0.3F);
  EXPECT_TRUE(y.holds(segments.expected(Form::reduce, items, reference::plus, 0.3F)));

  for (const std::size_t at : {segments.place(200, 0), segments.place(201, 0) - 1, indices.size() - 1}) {
    const U32 good = std::exchange(indices[at], 200'000);
    reduce();
    EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"200000"}, [&] { q.finish(); })) << at;
    indices[at] = good;
  }
}

DEVICE_TEST(SideBySide, OneBadOffsetAmongManyGoodOnes) {
  constexpr std::size_t kSegments = 30'000;
  const auto x = q.upload(random_items<U32>(3 * kSegments));
  const Guarded<U32> y(q, kSegments);
  for (const auto& [at, offset] :
       {std::pair(0U, 1), {777U, 2300}, {777U, 2340}, {20'000U, -1}, {29'999U, 90'001}, {30'000U, 89'999}}) {
    auto offsets = tabulate(kSegments + 1, [](std::size_t s) { return static_cast<I32>(3 * s); });
    offsets[at] = offset;
    up::reduce(q, up::by_offsets(x, q.upload(offsets)), y.buffer());
    EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"offset"}, [&] { q.finish(); })) << at;
  }
}

/// Its first field does not depend on its second, and both show any other order.
constexpr auto kMixPairs = [](auto first, auto second) {
  const auto [a, b] = first;
  const auto [c, d] = second;
  return std::tuple(kMix(a, c), kMix(b, d) + c);
};

template <class... Init>
void check_columns(const up::Queue& q, Form form, const Segments& lines, Init... init) {
  const auto a = random_items<U32>(lines.size(), 1);
  const auto b = random_items<U32>(lines.size(), 2);
  const auto x = Guarded<U32>::copy_of(q, b, 1);
  const auto y = form == Form::reduce ? Guarded<U32>(q, lines.count()) : x;
  fold(q, form, lines.lines(up::zip(up::reverse(q.upload(reversed(a))), x.buffer())), up::zip(up::discard, y.buffer()),
       kMixPairs, init...);
  EXPECT_TRUE(y.holds(column<1>(lines.expected(form, zipped(a, b), kMixPairs, init...)))) << lines.describe(form);
}

void check_each_form(const up::Queue& q, const Segments& lines) {
  check_columns(q, Form::reduce, lines);
  check_columns(q, Form::inclusive, lines);
  check_columns(q, Form::exclusive, lines, std::tuple(3U, 4U));
}

DEVICE_TEST(SideBySide, ColumnsWithAnOperatorOfPairs) {
  NEEDS_EVERY_KERNEL(q);
  for (const Segments& lines : {Segments::columns(20'001, 5), Segments::columns(4096, 16), Segments::columns(259, 300),
                                Segments::columns(35, 4500), Segments::along({3, 70, 40}, 1)}) {
    check_each_form(q, lines);
  }
}

DEVICE_TEST(SideBySide, NarrowColumnsThatEndInsideAVector) {
  NEEDS_EVERY_KERNEL(q);
  for (const std::size_t width : Sizes{2, 3, 7, 9, 33, 48, 49}) {
    for (const Segments& lines : {Segments::columns(1024, width), Segments::along({3, 531, width}, 1)}) {
      check_each_form(q, lines);
    }
  }
}

DEVICE_TEST(SideBySide, NarrowColumnsIntoNarrowOrReversedOutputs) {
  NEEDS_EVERY_KERNEL(q);
  for (const std::size_t width : Sizes{3, 16, 21}) {
    const Segments lines = Segments::columns(608, width);
    const auto items = random_items<U32>(lines.size());
    const auto want = lines.expected(Form::inclusive, items, kMix);
    const Guarded<U32> backwards(q, lines.size());
    up::inclusive_scan(q, lines.lines(q.upload(items)), up::reverse(backwards.buffer()), kMix);
    EXPECT_TRUE(backwards.holds(reversed(want))) << width;

    const Guarded<U8> bytes(q, lines.size());
    up::inclusive_scan(q, lines.lines(q.upload(items)), bytes.buffer(), kMix);
    EXPECT_TRUE(bytes.holds(converted<U8>(want))) << width;
  }
}

DEVICE_TEST(SideBySide, ColumnsThatOutgrowTheCaches) {
  SKIP_UNLESS(is_cpu(q), "only the CPU writes large outputs in another way");
  for (const std::size_t width : Sizes{37, 100, 1001}) {
    const Segments lines = Segments::columns(2'900'000 / width, width);
    const auto a = random_items<U32>(lines.size(), 1);
    const auto b = random_items<U32>(lines.size(), 2);
    const auto want = column<1>(lines.expected(Form::inclusive, zipped(a, b), kMixPairs));
    const auto x = Guarded<U32>::copy_of(q, b, 1);
    const auto in = lines.lines(up::zip(up::reverse(q.upload(reversed(a))), x.buffer()));
    for (const Guarded<U32>& y : {Guarded<U32>(q, lines.size(), 1), x}) {
      up::inclusive_scan(q, in, up::zip(up::discard, y.buffer()), kMixPairs);
      EXPECT_TRUE(y.holds(want)) << width;
    }
  }
}

}  // namespace
}  // namespace conformance
