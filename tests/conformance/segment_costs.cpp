// What a call on segments may cost: kernels, allocations and scratch memory.

#include <functional>
#include <string>
#include <vector>

#include "support/child.hpp"
#include "support/scratch.hpp"
#include "support/segments.hpp"

namespace conformance {
namespace {

using Work = std::function<void(const up::Queue&)>;

/// It also gets the bytes of scratch that the manual gives the call, beside a twentieth of its input.
using Measure = std::function<void(const Work&, std::size_t bytes)>;

/// Gives `f` a scan and a reduce of each kind of segments. `count` is a power of two, and at least 2^16.
void for_each_call(const up::Queue& q, std::size_t count, bool all_shapes, const Measure& f) {
  const auto x = q.upload(std::vector<U32>(count, 1));
  const auto y = q.allocate<U32>(count);
  const Segments ragged = Segments::by_offsets(Sizes(count / 4, 4));
  const auto offsets = q.upload(ragged.offsets());
  const auto keys = q.upload(ragged.keys());
  q.finish();
  const auto both = [&](const auto& segments, std::size_t results, std::size_t scan_bytes = 0,
                        std::size_t reduce_bytes = 0) {
    f([&](const up::Queue& on) { up::exclusive_scan(on, segments, y, kMix, 7U); }, scan_bytes);
    f([&](const up::Queue& on) { up::reduce(on, segments, y.slice(0, results), kMix, 7U); }, reduce_bytes);
  };
  both(up::rows(x, count / 2), 2);
  both(up::columns(x, 16), 16);
  both(up::by_offsets(x, offsets), count / 4);
  both(up::by_key(x, keys), count / 4, 4 * count, count);
  f([&](const up::Queue& on) { up::inclusive_scan(on, up::by_key(x, keys), y); }, 0);
  const auto ranges = up::by_ranges(x, offsets.slice(0, count / 4), offsets.slice(1, count / 4));
  f([&](const up::Queue& on) { up::reduce(on, ranges, y.slice(0, count / 4), kMix, 7U); }, 2 * count);
  if (!all_shapes) return;
  for (const std::size_t number : Sizes{2, 32, 1024, 16'384, 65'536}) {
    both(up::rows(x, number), count / number);
    both(up::columns(x, number), number);
  }
}

/// The same for bins and groups, of which there are 1024.
void for_each_grouping(const up::Queue& q, std::size_t count, const Measure& f) {
  constexpr std::size_t kBins = 1024;
  const auto x = q.upload(random_items<U32>(count));
  const auto indices = x % U32{kBins};
  const auto y = q.allocate<U32>(count);
  const auto totals = y.slice(0, kBins);
  const auto sums = q.allocate<float>(kBins);
  const auto rows = up::by_index(up::rows(x, 16), x.slice(0, count / 16) % U32{kBins});
  q.finish();
  const auto sorted = [](std::size_t bytes) { return 2 * bytes * 21 / 20; };
  using Queue = const up::Queue&;
  f([&](Queue on) { up::histogram(on, indices, totals); }, 4 * kBins);
  f([&](Queue on) { up::reduce(on, up::by_index(up::cast<float>(x), indices), sums, up::exact_sum); }, 160 * kBins);
  f([&](Queue on) { up::reduce(on, up::by_index(x, indices), totals, kMix, 7U); }, sorted(6 * count));
  f([&](Queue on) { up::reduce(on, rows, y.slice(0, 16 * kBins), kMix, 7U); }, sorted(6 * count / 16) + 4 * count / 7);
  f([&](Queue on) { up::reduce(on, up::group_by(x, indices), totals, kMix); }, sorted(8 * count));
  f([&](Queue on) { up::inclusive_scan(on, up::by_index(x, indices), y, kMix); }, sorted(12 * count) + 4 * count);
}

DEVICE_TEST(SegmentCosts, ARepeatedCallAllocatesAndCompilesNothing) {
  int number = 0;
  const auto repeat = [&](const Work& call, std::size_t /*bytes*/) {
    call(q);
    q.finish();
    const up::Statistics before = q.device().statistics();
    for (int i = 0; i < 5; ++i) call(q);
    q.finish();
    EXPECT_EQ(q.device().statistics().allocations, before.allocations) << "in call " << number;
    EXPECT_EQ(q.device().statistics().kernels, before.kernels) << "in call " << number;
    ++number;
  };
  for_each_call(q, std::size_t{1} << 18, tries_everything(q), repeat);
  for_each_grouping(q, std::size_t{1} << 18, repeat);
}

// In a process of its own, where no other queue holds scratch memory.
CHILD_PROGRAM(measure_scratch_of_segments) {
  constexpr std::size_t kCount = std::size_t{1} << 23;
  const up::Queue q;
  int number = 0;
  const auto measure = [&](const Work& call, std::size_t bytes) {
    const up::Queue fresh;
    const std::size_t fixed = fixed_scratch_of(fresh);
    call(fresh);
    fresh.finish();
    const up::Statistics after = q.device().statistics();  // the call's temporaries are now in the cache
    EXPECT_LT(after.scratch_bytes + after.cached_bytes, fixed + bytes + kCount * sizeof(U32) / 20)
        << "in call " << number;
    ++number;
  };
  for_each_call(q, kCount, argument == "all", measure);
  for_each_grouping(q, kCount / 4, measure);
}

DEVICE_TEST(SegmentCosts, ScratchIsAsStated) {
  EXPECT_TRUE(
      Child(q, "measure_scratch_of_segments", {{"UPSWEEP_POOL_MIB", "256"}}, tries_everything(q) ? "all" : "some")
          .succeeds());
}

}  // namespace
}  // namespace conformance
