// What a call that orders items may cost: kernels, allocations and memory.

#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "support/child.hpp"
#include "support/scratch.hpp"
#include "support/sorts.hpp"

namespace conformance {
namespace {

DEVICE_TEST(SortCosts, ANewNumberOrSizeOfTheSameClassCompilesNothing) {
  const auto work = [&](std::size_t more, U32 shift) {
    const auto key = [shift](auto v) { return v >> shift; };
    for (const std::size_t n : Sizes{200 + more, 140'000 + 1000 * more}) {
      const auto items = keys<U32>(n, Spread::noise);
      EXPECT_TRUE(sorts(q, items, key));
      EXPECT_TRUE(takes_top(q, items, {40 + more}, key));
      EXPECT_TRUE(merges(q, items, n / 2, key));
    }
  };
  work(0, 12);
  const up::Statistics before = q.device().statistics();
  work(7, 0);
  EXPECT_EQ(q.device().statistics().kernels, before.kernels);
  EXPECT_EQ(q.device().statistics().compiled, before.compiled);
}

struct Call {
  const char* name;
  std::size_t bytes;  ///< Of the copy that it may make, for each item.
  std::function<void(const up::Queue&)> run;
};

/// Each first makes its input afresh. `count` is a multiple of 1024.
std::vector<Call> calls(const up::Queue& q, std::size_t count) {
  const auto noise = q.upload(random_items<U32>(count));
  const auto x = q.allocate<U32>(count);
  const auto y = q.allocate<U32>(count);
  const auto offsets = q.upload(Segments::by_offsets({100, count / 2, 0, count / 2 - 100}).offsets());
  const auto short_offsets = q.upload(Segments::by_offsets(Sizes(count / 4, 4)).offsets());
  q.finish();
  using Queue = const up::Queue&;
  std::vector<Call> all = {
      {"sort", 4, [=](Queue on) { up::sort(on, x, y); }},
      {"sort in place", 4, [=](Queue on) { up::sort(on, x, x); }},
      {"sort by a comparison", 4, [=](Queue on) { up::sort(on, x, x, kByLastDigits); }},
      {"sort_by_key", 8, [=](Queue on) { up::sort_by_key(on, x, y, x, y); }},
      {"sort of rows", 4, [=](Queue on) { up::sort(on, up::rows(x, 1024), x, kHighBits); }},
      {"sort of long segments", 4, [=](Queue on) { up::sort(on, up::by_offsets(x, offsets), x); }},
      {"sort of short segments", 4, [=](Queue on) { up::sort(on, up::by_offsets(x, short_offsets), x); }},
      {"top_k", 4, [=](Queue on) { up::top_k(on, x, y.slice(0, 1000), kHighBits); }},
      {"nth_element", 4, [=](Queue on) { std::ignore = up::nth_element(on, x, count / 2, kHighBits); }},
      {"merge", 4, [=](Queue on) { up::merge(on, x.slice(0, count / 2), x.slice(0, count / 2), y, kHighBits); }},
      {"partition", 4, [=](Queue on) { up::partition(on, x, x, [](auto v) { return v % 3U == 0U; }); }},
  };
  for (Call& call : all) {
    call.run = [=, run = call.run](Queue on) {
      up::copy(on, noise, x);
      run(on);
      on.finish();
    };
  }
  return all;
}

DEVICE_TEST(SortCosts, ARepeatedCallAllocatesNothing) {
  for (const Call& call : calls(q, std::size_t{1} << 18)) {
    call.run(q);
    const up::Statistics before = q.device().statistics();
    for (int i = 0; i < 2; ++i) call.run(q);
    EXPECT_EQ(q.device().statistics().allocations, before.allocations) << call.name;
    EXPECT_EQ(q.device().statistics().kernels, before.kernels) << call.name;
  }
}

// In a process of its own, where no other queue holds memory.
CHILD_PROGRAM(measure_memory_of_sorts) {
  constexpr std::size_t kCount = std::size_t{1} << 22;
  const up::Queue q;
  for (const Call& call : calls(q, kCount)) {
    const up::Queue fresh;
    const std::size_t fixed = fixed_scratch_of(fresh);
    call.run(fresh);
    const up::Statistics after = q.device().statistics();  // the call's temporaries are now in the cache
    EXPECT_LE(after.scratch_bytes + after.cached_bytes, fixed + kCount * call.bytes * 21 / 20) << call.name;
  }
}

DEVICE_TEST(SortCosts, MemoryIsOneCopyAndATwentieth) { EXPECT_TRUE(Child(q, "measure_memory_of_sorts").succeeds()); }

}  // namespace
}  // namespace conformance
