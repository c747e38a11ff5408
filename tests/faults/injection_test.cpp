// Each allocation on the heap, and each call to a vendor, fails in turn during each kind of call.

#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <upsweep/cpu.hpp>

#include "cpu/native/build_folder.hpp"
#include "heap.hpp"
#include "rig.hpp"

namespace upsweep::test {
namespace {

/// Repeats `trial(successes)` until it no longer reaches the failure. No trial may leave anything on the heap.
template <class Trial>
void for_each_failure(const Trial& trial) {
  trial(INT32_MAX);  // makes what the process keeps for good
  // A failure would do this too, and so hide a leak.
  detail::Pool::trim_all();
  for (std::int64_t successes = 0;; ++successes) {
    const std::ptrdiff_t before = live_heap_blocks();
    const bool has_failed = trial(successes);
    const std::ptrdiff_t leaked = live_heap_blocks() - before;
    ASSERT_FALSE(testing::Test::HasFailure()) << "after " << successes << " successes";
    ASSERT_EQ(leaked, 0) << "after " << successes << " successes";
    if (has_failed) continue;
    testing::Test::RecordProperty("failures", static_cast<int>(successes));
    return;
  }
}

using Contents = std::array<Items, 2>;

Contents contents(const Work& work) { return {work.q.download(work.in), work.q.download(work.out)}; }

void fail_the_heap_on_the_cpu(const Step& step, std::size_t count) {
  const auto backend = backend::create_builtin();
  Contents expected;
  for_each_failure([&](std::int64_t successes) {
    Rig rig(*backend, detail::Vendor::cpu, count);
    const bool has_failed = attempt(step, rig.work, heap_countdown(), successes, Errc::out_of_memory);
    if (expected[0].empty()) expected = contents(rig.work);
    EXPECT_EQ(contents(rig.work), expected);
    return has_failed;
  });
}

void fail_the_vendor(const Step& step, Status failure, Errc code) {
  for_each_failure([&](std::int64_t successes) {
    FakeVendor vendor;
    vendor.failure = failure;
    Rig rig(vendor);
    return attempt(step, rig.work, vendor.countdown, successes, code);
  });
}

using EachFailure = testing::TestWithParam<Step>;

TEST_P(EachFailure, OfTheHeapOnTheCpu) { fail_the_heap_on_the_cpu(GetParam(), 1024); }

TEST_P(EachFailure, OfTheHeapOnAGpu) {
  for_each_failure([&](std::int64_t successes) {
    FakeVendor vendor;
    Rig rig(vendor);
    return attempt(GetParam(), rig.work, heap_countdown(), successes, Errc::out_of_memory);
  });
}

TEST_P(EachFailure, OfAVendorsMemory) { fail_the_vendor(GetParam(), Status::out_of_memory, Errc::out_of_memory); }

TEST_P(EachFailure, OfAVendorsCall) { fail_the_vendor(GetParam(), Status::broken, Errc::device_failure); }

INSTANTIATE_TEST_SUITE_P(, EachFailure, testing::ValuesIn(steps().begin(), steps().end()),
                         [](const auto& test) { return std::string(test.param.name); });

TEST(EachFailureOfTheHeap, AmongThreadsThatWaitForEachOther) { fail_the_heap_on_the_cpu(step_named("scan"), 1 << 18); }

TEST(EachFailureOfTheHeap, AmongThreadsThatSortInPlace) { fail_the_heap_on_the_cpu(step_named("sort"), 1 << 17); }

TEST(EachFailureOfTheHeap, InCallsThatTakeNoQueue) {
  const auto calls = [](Work& /*work*/) {
    std::ignore = Carry<int>();
    std::ignore = Device("cpu");
    std::ignore = backends();
    std::ignore = devices();
    std::ignore = cpu::check_compiler();
  };
  fail_the_heap_on_the_cpu({"no_queue", calls}, 64);
}

TEST(EachFailureOfTheHeap, AsACompilersFolderIsRemoved) {
  for_each_failure([](std::int64_t successes) {
    std::optional<cpu::BuildFolder> build_folder(std::in_place);
    build_folder->run({"/bin/sh", "-c", R"(printf %s "$PWD" > place)"}, std::chrono::minutes(1));
    const std::string folder = build_folder->read("place");
    heap_countdown().arm(successes);
    build_folder.reset();
    const bool has_failed = heap_countdown().disarm();
    EXPECT_TRUE(std::filesystem::remove_all(folder) == 0 || has_failed);
    return has_failed;
  });
}

TEST(ALastingFailureOfTheHeap, InOneThreadLeavesAllOfAnOutputOrNone) {
  constexpr std::size_t kCount = 1 << 18;
  const auto backend = backend::create_builtin();
  for (const char* name :
       {"long_map", "scan", "columns", "sort", "wide_sort", "sort_by_offsets", "partition", "top_k"}) {
    Contents whole;
    for_each_failure([&](std::int64_t successes) {
      Rig rig(*backend, detail::Vendor::cpu, kCount);
      const Contents untouched = contents(rig.work);
      bool has_thrown = false;
      allow_aligned_blocks(successes);
      try {
        step_named(name).run(rig.work);
      } catch (const Error& error) {
        has_thrown = true;
        EXPECT_EQ(error.code(), Errc::out_of_memory);
      }
      const bool has_failed = allow_aligned_blocks(INT64_MAX) < 0;
      if (whole[0].empty()) whole = contents(rig.work);
      EXPECT_EQ(contents(rig.work), has_thrown ? untouched : whole) << name;
      return has_failed;
    });
  }
}

}  // namespace
}  // namespace upsweep::test
