// Launches of a cl_kernel.

#include <CL/cl.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <upsweep/opencl.hpp>

#include "support.hpp"

namespace launch_test {
namespace {

constexpr const char* kSource = R"(
kernel void add_scaled(global int* y, global const int* x, int scale, ulong count) {
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) y[i] += scale * (x ? x[i] : 1);
}
kernel void reverse_blocks(global int* items, local int* parked) {
  parked[get_local_id(0)] = items[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  items[get_global_id(0)] = parked[get_local_size(0) - 1 - get_local_id(0)];
}
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void shape(global int* out) {
  if (get_global_id(0) + get_global_id(1) + get_global_id(2) != 0) return;
  for (int d = 0; d < 3; ++d) out[d] = get_num_groups(d), out[3 + d] = get_local_size(d);
})";

template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

Shared<cl_kernel> build(const up::Queue& q, const char* name, cl_context other = nullptr) {
  auto [context, id] = up::opencl::native(q.device());
  const char* source = kSource;
  const Shared<cl_program> program(clCreateProgramWithSource(other ? other : context, 1, &source, nullptr, nullptr),
                                   clReleaseProgram);
  if (clBuildProgram(program.get(), 1, &id, "-cl-kernel-arg-info", nullptr, nullptr) != CL_SUCCESS) {
    throw std::runtime_error("the test's kernels did not build");
  }
  return {clCreateKernel(program.get(), name, nullptr), clReleaseKernel};
}

/// The fewest items at which a sub-buffer can start.
std::size_t aligned_items(const up::Queue& q) {
  cl_uint bits = 0;
  clGetDeviceInfo(up::opencl::native(q.device()).id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, nullptr);
  return bits / 8 / sizeof(int);
}

DEVICE_TEST(Cl, RunsBetweenTracedCallsOnBuffersThatAreDropped) {
  const auto kernel = build(q, "add_scaled");
  const auto y = q.allocate<int>(100003);
  up::fill(q, y, 5);
  up::launch_kernel(q, kernel.get(), y, q.upload(ramp(y.size())), 3, cl_ulong{y.size()});
  up::launch_kernel(q, kernel.get(), up::opencl::native(y).memory, up::Buffer<int>(), 2, cl_ulong{y.size()});
  up::launch_kernel(q, {.grid_size = 0}, kernel.get(), y, y, 1, cl_ulong{y.size()});
  up::map(q, y + 1, y);
  EXPECT_EQ(q.download(y), ramp(y.size(), 8, 3));
}

DEVICE_TEST(Cl, TakesAlignedSlicesEvenOfASubBuffer) {
  const auto kernel = build(q, "add_scaled");
  const std::size_t n = aligned_items(q);
  const auto x = q.upload(std::vector<int>(4 * n, 1));
  up::launch_kernel(q, kernel.get(), x.slice(n, n), x.slice(0, n), 2, cl_ulong{n});
  up::launch_kernel(q, kernel.get(), x.slice(n, n), x.slice(n, n), 1, cl_ulong{n});

  const cl_buffer_region region{2 * n * sizeof(int), 2 * n * sizeof(int)};
  const Shared<cl_mem> half(
      clCreateSubBuffer(up::opencl::native(x).memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
      clReleaseMemObject);
  up::launch_kernel(q, kernel.get(), up::opencl::wrap<int>(q, half.get()).slice(n, n), nullptr, 8, cl_ulong{n});

  std::vector<int> expected;
  for (const int value : {1, 6, 1, 9}) expected.insert(expected.end(), n, value);
  EXPECT_EQ(q.download(x), expected);
}

DEVICE_TEST(Cl, PassesSharedBytesLast) {
  const auto x = q.upload(ramp(8));
  up::launch_kernel(q, {2, 4, 4 * sizeof(int)}, build(q, "reverse_blocks").get(), x);
  EXPECT_EQ(q.download(x), (std::vector{3, 2, 1, 0, 7, 6, 5, 4}));
}

DEVICE_TEST(Cl, UsesTheBlockSizeThatAKernelRequires) {
  const auto kernel = build(q, "shape");
  const auto out = q.allocate<int>(6);
  up::launch_kernel(q, {.grid_size = up::Dim3(3, 1, 5)}, kernel.get(), out);
  EXPECT_EQ(q.download(out), (std::vector{3, 1, 5, 4, 2, 1}));
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"1 blocks of 8 threads", "block_size"},
                         [&] { up::launch_kernel(q, {1, 8}, kernel.get(), out); }));
}

DEVICE_TEST(Cl, SharesOneKernelAmongThreads) {
  const auto kernel = build(q, "add_scaled");
  std::vector<std::jthread> threads;
  for (int scale = 1; scale <= 4; ++scale) {
    threads.emplace_back([&, scale] {
      const up::Queue own(q.device());
      const auto y = own.upload(std::vector<int>(64));
      for (int round = 0; round < 300; ++round) up::launch_kernel(own, kernel.get(), y, nullptr, scale, cl_ulong{64});
      EXPECT_EQ(own.download(y), std::vector(64, 300 * scale));
    });
  }
}

DEVICE_TEST(Cl, RefusesBadInputAndWritesNothing) {
  const auto add = build(q, "add_scaled");
  const auto reverse = build(q, "reverse_blocks");
  const auto x = q.upload(ramp(8));
  const cl_ulong n = 4;
  const auto refuses = [&](const std::string& cause, const up::ExecutionPolicy& policy, const auto&... rest) {
    return fails_with(Errc::invalid_argument, {"upsweep::launch_kernel", q.device().id(), cause},
                      [&] { up::launch_kernel(q, policy, rest...); });
  };
  EXPECT_TRUE(refuses("null", {}, cl_kernel{}));
  EXPECT_TRUE(refuses("4 parameters, but was given 3", {}, add.get(), x, x, 1));
  EXPECT_TRUE(refuses("argument 1 is a slice that starts at byte 4", {}, add.get(), x, x.slice(1, 4), 1, n));
  EXPECT_TRUE(refuses("argument 1 is a value", {}, add.get(), x, n, 1, n));
  EXPECT_TRUE(refuses("argument 3 is a Buffer", {}, add.get(), x, x, 1, x));
  EXPECT_TRUE(refuses("argument 3 failed", {}, add.get(), x, x, 1, 4));
  EXPECT_TRUE(refuses("argument 3 is shared_bytes", {.shared_bytes = 8}, add.get(), x, x, 1));
  EXPECT_TRUE(refuses("argument 1 is for a __local pointer", {1, 4}, reverse.get(), x, x));
  EXPECT_TRUE(refuses("shared_bytes is 1073741824", {1, 4, 1 << 30}, reverse.get(), x));
  EXPECT_TRUE(refuses("block_size is 1048576", {1, 1 << 20}, add.get(), x, x, 1, n));

  const up::Queue cpu(up::Device("cpu"));
  EXPECT_TRUE(refuses("another device", {}, add.get(), x, cpu.upload(ramp(4)), 1, n));
  EXPECT_TRUE(fails_with(Errc::unsupported, {"a cl_kernel", "for_each"}, [&] { up::launch_kernel(cpu, add.get()); }));

  cl_device_id id = up::opencl::native(q.device()).id;
  const Shared<cl_context> other(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr), clReleaseContext);
  EXPECT_TRUE(refuses("another context", {}, build(q, "add_scaled", other.get()).get(), x, x, 1, n));
  EXPECT_EQ(q.download(x), ramp(8));
}

}  // namespace
}  // namespace launch_test
