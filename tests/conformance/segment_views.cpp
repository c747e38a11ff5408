// What works on a whole array works on every kind of segments: types, views, outputs and operators that read memory.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

/// Calls `check` for each kind of segments. Where they take the forms in turn, the first takes form number `turn`.
void for_each_kind(const up::Queue& q, std::size_t turn, const std::function<void(const Segments&, Form)>& check) {
  constexpr std::array kForms = {Form::inclusive, Form::reduce, Form::exclusive};
  Sizes lengths = skewed_lengths(5000);
  std::vector shapes = {Segments::rows(1001, 37), Segments::rows(3, 20'000), Segments::along({2, 3001, 12}, 1),
                        Segments::by_key(lengths)};
  std::ranges::replace(lengths, 2, 0);
  shapes.push_back(Segments::by_offsets(lengths));
  if (tries_everything(q)) {
    shapes.insert(shapes.end(), {Segments::rows(9001, 4), Segments::rows(67, 1024), Segments::rows(5, 9001),
                                 Segments::columns(20'001, 3), Segments::columns(35, 2048)});
  }
  for (const Segments& segments : shapes) {
    for (std::size_t i = 0; i < (tries_everything(q) ? kForms.size() : 1); ++i) {
      const Form form = kForms[turn++ % kForms.size()];
      SCOPED_TRACE(segments.describe(form));
      check(segments, form);
    }
  }
}

/// Every third segment holds only `neutral`, so that any other value which a backend starts or pads with shows.
/// Some others hold a NaN.
template <class Op, class HostOp>
void check_floats(const up::Queue& q, std::size_t turn, Op op, HostOp host_op, Data data, float neutral) {
  for_each_kind(q, turn, [&](const Segments& segments, Form form) {
    auto items = random_items<float>(segments.size(), 1, data);
    const auto owners = segments.owners();
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (owners[i] % 3 == 1) items[i] = neutral;
      if (owners[i] % 6 == 2 && i % 101 == 100) items[i] = NAN;
    }
    const Guarded<float> y(q, segments.outputs(form));
    segments.fold(q, form, q.upload(items), y.buffer(), op);
    EXPECT_TRUE(y.holds(segments.expected(form, items, host_op)));
  });
}

DEVICE_TEST(SegmentViews, FloatSumsKeepTheirBitsAndTheSignOfZero) {
  NEEDS_EXACT(q);
  check_floats(q, 0, up::plus, reference::plus, Data::noise, -0.0F);
}

DEVICE_TEST(SegmentViews, ProductsAndExtremesHaveTheirOwnIdentities) {
  NEEDS_EXACT(q);
  check_floats(q, 0, up::times, reference::times, Data::factors, 1);
  check_floats(q, 1, up::min, reference::min, Data::falling, INFINITY);
  check_floats(q, 2, up::max, reference::max, Data::rising, -INFINITY);
}

DEVICE_TEST(SegmentViews, MisalignedBytesWiden) {
  for_each_kind(q, 1, [&](const Segments& segments, Form form) {
    const auto items = random_items<U8>(segments.size());
    const Guarded<U32> y(q, segments.outputs(form), 3);
    segments.fold(q, form, Guarded<U8>::copy_of(q, items, 1).buffer(), y.buffer(), up::plus);
    EXPECT_TRUE(y.holds(segments.expected(form, std::vector<U32>(items.begin(), items.end()), reference::plus)));
  });
}

DEVICE_TEST(SegmentViews, PairsScanInPlace) {
  for_each_kind(q, 2, [&](const Segments& segments, Form form) {
    const auto scales = random_items<U32>(segments.size(), 1, Data::factors);
    const auto shifts = random_items<U64>(segments.size(), 2);
    const std::tuple<U32, U64> init(3, 5);
    const auto x = Guarded<U64>::copy_of(q, shifts);
    const auto y = form == Form::reduce ? Guarded<U64>(q, segments.outputs(form)) : x;
    segments.fold(q, form, up::zip(q.upload(scales), x.buffer()), up::zip(up::discard, y.buffer()), kAffine, init);
    EXPECT_TRUE(y.holds(column<1>(segments.expected(form, zipped(scales, shifts), kAffine, init))));
  });
}

DEVICE_TEST(SegmentViews, AFusedInputReachesASinkOnceAResult) {
  for_each_kind(q, 0, [&](const Segments& segments, Form form) {
    const auto items = random_items<U32>(segments.size());
    const auto fused = tabulate(items.size(), [&](std::size_t i) { return 3 * items[i] + static_cast<U32>(i); });
    const auto y = Guarded<U32>::copy_of(q, std::vector<U32>(segments.outputs(form)));
    const auto add = up::sink([&](auto i, auto v) { up::atomic_add(y.buffer(), i, v); });
    segments.fold(q, form, 3U * q.upload(items) + up::iota<U32>(items.size()), add, kMix, 7U);
    EXPECT_TRUE(y.holds(segments.expected(form, fused, kMix, 7U)));
  });
}

// A read at the item's own index may become a stream, here on the output's side of the kernel.
DEVICE_TEST(SegmentViews, ASinkMayAddToWhatIsThere) {
  for (const Segments& segments : {Segments::rows(1, 5000), Segments::rows(1001, 37)}) {
    const auto items = random_items<U32>(segments.size());
    const auto y = Guarded<U32>::copy_of(q, items);
    const auto add = up::sink([&](auto i, auto v) { up::store(y.buffer(), i, y.buffer()[i] + v); });
    segments.fold(q, Form::inclusive, q.upload(items), add, kMix);
    const auto scanned = segments.expected(Form::inclusive, items, kMix);
    EXPECT_TRUE(y.holds(tabulate(items.size(), [&](std::size_t i) { return items[i] + scanned[i]; })));
  }
}

DEVICE_TEST(SegmentViews, RunBackwards) {
  for_each_kind(q, 1, [&](const Segments& segments, Form form) {
    const auto items = random_items<U32>(segments.size());
    const Guarded<U32> y(q, segments.outputs(form));
    segments.fold(q, form, up::reverse(q.upload(items)), up::reverse(y.buffer()), kMix, 7U);
    EXPECT_TRUE(y.holds(reversed(segments.expected(form, reversed(items), kMix, 7U))));
  });
}

// The items count up from just above the init, so the operator reads out of range if it is given padding, a sentinel,
// or items of two segments.
DEVICE_TEST(SegmentViews, AnOperatorIsGivenOnlyItemsOfOneSegment) {
  constexpr U32 kInit = 1000;
  const auto zero = q.upload<U32>({0});
  for_each_kind(q, 2, [&](const Segments& segments, Form form) {
    const auto items = tabulate(segments.size(), [](std::size_t i) { return static_cast<U32>(i) + kInit + 1; });
    const auto owner = q.upload(prefixes(0, segments.owners()));
    const auto checked_last = [&](auto a, auto b) {
      return b + zero[up::cast<U32>(owner[a - kInit] != owner[b - kInit] && a != kInit)];
    };
    const Guarded<U32> y(q, segments.outputs(form));
    const auto check = [&](auto... init) {
      segments.fold(q, form, Guarded<U32>::copy_of(q, items).buffer(), y.buffer(), checked_last, init...);
      return y.holds(segments.expected(form, items, [](U32, U32 b) { return b; }, init...));
    };
    EXPECT_TRUE(segments.needs_init(form) ? check(kInit) : check());
  });
}

}  // namespace
}  // namespace conformance
