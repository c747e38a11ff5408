// Tests that the host compiler, nvcc and hipcc each build. CMakeLists.txt says which suites suit which device.

#include <cstdint>
#include <string>

#include "support.hpp"

namespace launch_test {

// NOLINTBEGIN(misc-use-internal-linkage): nvcc wants the functions that enclose its lambdas to be nameable
UPSWEEP_KERNEL void add_scaled(int* y, const int* x, int scale, std::int16_t count) {
  for (const int i : up::grid_stride(count)) y[i] += scale * x[i];
}

DEVICE_TEST(Functor, BranchesAndLoopsBetweenTracedCalls) {
  const auto x = q.allocate<int>(7);
  up::map(q, up::iota<int>(7) + 1, x);
  int last = 1;
  const auto collatz = [last] UPSWEEP_HOST_DEVICE(int* items, std::size_t count) {
    for (const std::size_t i : up::grid_stride(count)) {
      int steps = 0;
      for (int n = items[i]; n != last; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
      items[i] = steps;
    }
  };
  up::launch(q, collatz, x, x.size());
  EXPECT_EQ(up::reduce(q, x).get(), 39);
  EXPECT_EQ(q.download(x), (std::vector{0, 1, 7, 2, 5, 8, 16}));
}

DEVICE_TEST(Functor, VisitsEachIndexOnceUnderAnyPolicy) {
  const std::vector<up::ExecutionPolicy> policies = {
      {}, {1, 1}, {.grid_size = 3}, {.block_size = 96}, {up::Dim3(2, 3, 2), up::Dim3(4, 2, 3)}, {.shared_bytes = 1024}};
  for (const up::ExecutionPolicy& policy : policies) {
    for (const std::size_t count : {1U, 2U, 287U, 288U, 289U, 1000003U}) {
      const auto x = q.upload(std::vector<int>(count));
      up::launch(q, policy, Visit{}, x, count);
      EXPECT_EQ(q.download(x), ramp(count, 1)) << "policy " << &policy - policies.data();
    }
  }
}

DEVICE_TEST(Functor, CountsUpToTheTopOfANarrowType) {
  const auto x = q.upload(std::vector<int>(127));
  up::launch(q, {3, 33}, Visit{}, x, std::int8_t{127});
  up::launch(q, Visit{}, x, 0);
  up::launch(q, Visit{}, x, -5);
  EXPECT_EQ(q.download(x), ramp(127, 1));
}

DEVICE_TEST(Functor, HasTheThreadsOfItsPolicy) {
  const auto x = q.upload(std::vector<int>(145));
  const auto mark = [] UPSWEEP_HOST_DEVICE(int* items) {
    items[up::thread_index()] += static_cast<int>(up::thread_count() + up::thread_index());
  };
  up::launch(q, {up::Dim3(3, 2), up::Dim3(4, 3, 2)}, mark, x);
  up::launch(q, {.grid_size = 0}, mark, x);
  std::vector<int> expected = ramp(145, 144);
  expected.back() = 0;
  EXPECT_EQ(q.download(x), expected);
}

DEVICE_TEST(Functor, SeesASliceFromItsStartAndAnEmptyBufferAsNull) {
  const auto x = q.upload(std::vector<int>(6));
  up::launch(q, Visit{}, x.slice(3, 2), 2);
  const auto is_null = [] UPSWEEP_HOST_DEVICE(int* out, const int* p) { *out = p == nullptr ? 9 : 8; };
  up::launch(q, {1, 1}, is_null, x, up::Buffer<int>());
  EXPECT_EQ(q.download(x), (std::vector{9, 0, 0, 1, 2, 0}));
}

DEVICE_TEST(Functor, RefusesABadPolicy) {
  const auto x = q.upload(std::vector<int>(4));
  const auto refuses = [&](const up::ExecutionPolicy& policy, const std::string& cause) {
    return fails_with(Errc::invalid_argument, {"upsweep::launch", q.device().id(), cause},
                      [&] { up::launch(q, policy, Visit{}, x, 4); });
  };
  EXPECT_TRUE(refuses({.block_size = 0}, "block_size is 0"));
  EXPECT_TRUE(refuses({.block_size = up::Dim3(4, -2)}, "block_size is 4 x -2"));
  EXPECT_TRUE(refuses({.grid_size = -1}, "grid_size is -1"));
  EXPECT_TRUE(refuses({.grid_size = 1LL << 32}, "grid_size is 4294967296"));
  EXPECT_TRUE(refuses({.shared_bytes = 1ULL << 32}, "shared_bytes is 4294967296"));
  EXPECT_TRUE(refuses({.grid_size = up::Dim3(1 << 30, 1 << 30, 16)}, "too many"));
  EXPECT_TRUE(refuses({.block_size = up::Dim3(1 << 16, 1 << 16)}, "too many"));
  EXPECT_EQ(q.download(x), std::vector<int>(4));
}

DEVICE_TEST(Function, GetsItsArgumentsInItsOwnTypes) {
  const auto x = q.upload(ramp(1000));
  const auto y = q.upload(ramp(1000, 5));
  up::launch_kernel(q, add_scaled, y, x, std::int64_t{2}, y.size());
  up::launch_kernel(q, {2, 32}, add_scaled, y, x, 'd', 1000);
  EXPECT_EQ(q.download(y), ramp(1000, 5, 103));
}

DEVICE_TEST(Function, RefusesANumberThatDoesNotFitAndANullKernel) {
  const auto x = q.upload(ramp(4));
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"upsweep::launch_kernel", "argument 3 is 65540"},
                         [&] { up::launch_kernel(q, add_scaled, x, x, 1, 65540); }));
  const decltype(&add_scaled) none = nullptr;
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"null"}, [&] { up::launch_kernel(q, none, x, x, 1, 4); }));
  EXPECT_EQ(q.download(x), ramp(4));
}

DEVICE_TEST(NoFunction, IsUnsupported) {
  const auto x = q.upload(ramp(4));
  EXPECT_TRUE(fails_with(Errc::unsupported, {"upsweep::launch_kernel", q.device().id(), "for_each"},
                         [&] { up::launch_kernel(q, add_scaled, x, x, 1, 4); }));
  EXPECT_EQ(q.download(x), ramp(4));
}

// The two launches are the same instance of the template, apart from the compiler.
DEVICE_TEST(NoFunctor, IsUnsupportedForTheReasonOfItsOwnFile) {
  const auto x = q.upload(ramp(4));
  const char* reason = UPSWEEP_DEVICE_COMPILER_NONE ? "neither nvcc nor hipcc" : "was compiled for";
  EXPECT_TRUE(fails_with(Errc::unsupported, {"upsweep::launch", q.device().id(), "for_each", reason},
                         [&] { up::launch(q, Visit{}, x, x.size()); }));
  EXPECT_TRUE(fails_with(Errc::unsupported, {"neither nvcc nor hipcc"}, [&] { visit_from_host_build(q, x); }));
  EXPECT_EQ(q.download(x), ramp(4));
}

#if !UPSWEEP_DEVICE_COMPILER_NONE

/// Each block reverses its own `count` items.
__global__ void __launch_bounds__(128) reverse_in_shared(int* items, unsigned count) {
  extern __shared__ int parked[];
  int* own = items + std::size_t{blockIdx.x} * count;
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) parked[i] = own[i];
  __syncthreads();
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) own[i] = parked[count - 1 - i];
}

DEVICE_TEST(Gpu, RunsAFunctorInTheDevicePassOnManyThreads) {
  const auto facts = q.upload<std::size_t>({0, 0});
  const auto note = [] UPSWEEP_HOST_DEVICE(std::size_t* out) {
    if (up::thread_index() != 0) return;
    out[0] = UPSWEEP_DEVICE_PASS;
    out[1] = up::thread_count();
  };
  up::launch(q, note, facts);
  const std::vector<std::size_t> seen = q.download(facts);
  EXPECT_EQ(seen[0], 1U);
  EXPECT_GE(seen[1], 1024U);
}

// That is more than CUDA allows unasked, and the unset block size must heed the kernel's bounds.
DEVICE_TEST(Gpu, GivesAKernel60KiBOfSharedMemory) {
  const auto x = q.upload(ramp(15360));
  up::launch_kernel(q, {.grid_size = 1, .shared_bytes = 60 << 10}, reverse_in_shared, x, x.size());
  EXPECT_EQ(q.download(x), ramp(15360, 15359, -1));
}

DEVICE_TEST(Gpu, RefusesWhatTheDeviceCannotLaunchAndCarriesOn) {
  const auto x = q.upload(ramp(4));
  const auto refuses = [&](const up::ExecutionPolicy& policy, const std::string& cause) {
    return fails_with(Errc::invalid_argument, {cause}, [&] { up::launch_kernel(q, policy, reverse_in_shared, x, 4); });
  };
  EXPECT_TRUE(refuses({1, 256, 16}, "at most 128"));
  EXPECT_TRUE(refuses({1, 64, 1 << 30}, "shared_bytes"));
  EXPECT_TRUE(refuses({up::Dim3(1, 1 << 30), up::Dim3(1, 64), 16}, "1 x 1073741824 blocks"));
  up::launch_kernel(q, {1, 64, 16}, reverse_in_shared, x, 4);
  EXPECT_EQ(q.download(x), ramp(4, 3, -1));
}

DEVICE_TEST(Gpu, RefusesAFunctorOfAHostBuild) {
  EXPECT_TRUE(fails_with(Errc::unsupported, {"for_each"}, [&] { visit_from_host_build(q, q.upload(ramp(4))); }));
}

#endif
// NOLINTEND(misc-use-internal-linkage)

}  // namespace launch_test
