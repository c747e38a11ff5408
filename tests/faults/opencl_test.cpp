// Each call to a real OpenCL driver fails in turn.

#include <gtest/gtest.h>

#include <string>

#include "opencl_shim.hpp"
#include "work.hpp"

namespace upsweep::test {
namespace {

void fail_each_call(const Step& step, cl_int status, Errc code, int kept_by_a_trial = 0) {
  shim().failure = status;
  Items expected;
  const auto trial = [&](std::int64_t successes) {
    bool has_failed = false;
    {
      Work work(Device("opencl"), 64);
      has_failed = attempt(step, work, shim().countdown, successes, code);
      if (expected.empty()) expected = work.q.download(work.out);
      EXPECT_EQ(work.q.download(work.out), expected);
    }
    Device("opencl").trim();
    return has_failed;
  };
  trial(INT32_MAX);
  const std::size_t launches = shim().launches.size();
  std::int64_t successes = 0;
  for (bool has_failed = true; has_failed; ++successes) {
    const int before = shim().live_objects;
    has_failed = trial(successes);
    EXPECT_EQ(shim().live_objects - before, kept_by_a_trial);
    ASSERT_FALSE(testing::Test::HasFailure()) << "after " << successes << " successes";
  }
  EXPECT_LE(shim().launches.size(), launches + 2 + static_cast<std::size_t>(successes * kept_by_a_trial));
  EXPECT_GT(successes, 1) << "no call of the backend's came here";
}

using EachOpenclFailure = testing::TestWithParam<const char*>;

TEST_P(EachOpenclFailure, OfMemory) {
  fail_each_call(step_named(GetParam()), CL_OUT_OF_HOST_MEMORY, Errc::out_of_memory);
}

TEST_P(EachOpenclFailure, OfAnotherKind) {
  fail_each_call(step_named(GetParam()), CL_INVALID_VALUE, Errc::device_failure);
}

INSTANTIATE_TEST_SUITE_P(, EachOpenclFailure,
                         testing::Values("allocate", "reallocate", "write", "download", "queue", "pinned", "events",
                                         "gather", "reduce"),
                         [](const auto& test) { return std::string(test.param); });

// These are slow to compile. None is in place, as a driver may fail after a kernel has run.
INSTANTIATE_TEST_SUITE_P(Long, EachOpenclFailure,
                         testing::Values("top_k", "merge", "set_union", "histogram", "by_index", "group_by",
                                         "exact_sum", "totals", "first", "exact_carry", "ranks_bins", "ranks_sort"),
                         [](const auto& test) { return std::string(test.param); });

// The device keeps each new program, and its one kernel.
TEST(EachOpenclFailureOfACompile, LeavesOnlyTheKernel) {
  const Step compile{"compile", [](Work& work) {
                       static std::size_t variant = 1;
                       copy_in_variant(work, variant);
                       ++variant;
                     }};
  fail_each_call(compile, CL_INVALID_VALUE, Errc::device_failure, 2);
}

}  // namespace
}  // namespace upsweep::test
