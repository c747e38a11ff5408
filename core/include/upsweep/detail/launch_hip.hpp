// `__global__` functions and hipFunction_t on AMD's GPUs, in the terms of launch_stream.hpp.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <upsweep/detail/launch_stream.hpp>

namespace upsweep::detail {

/// What the two kinds of kernel share.
struct HipCalls {
  static constexpr Vendor kVendor = Vendor::hip;

  static Errc code_of(hipError_t status) {
    switch (status) {
      case hipErrorInvalidValue:
      case hipErrorInvalidConfiguration:
      case hipErrorInvalidDeviceFunction:
      case hipErrorInvalidHandle:
      case hipErrorLaunchOutOfResources:
        return Errc::invalid_argument;
      case hipErrorNoBinaryForGpu:
        return Errc::unsupported;
      case hipErrorOutOfMemory:
        return Errc::out_of_memory;
      default:
        return Errc::device_failure;
    }
  }

  [[noreturn]] static void fail(hipError_t status, const std::string& action) {
    static_cast<void>(hipGetLastError());  // or the program's next check would report it again
    throw launch_error(code_of(status), action, hipGetErrorName(status));
  }

  static void check(hipError_t status, const char* action) {
    if (status != hipSuccess) fail(status, action);
  }

  static int device_attribute(hipDeviceAttribute_t which) {
    int device = 0;
    int value = 0;
    check(hipGetDevice(&device), "finding the device");
    check(hipDeviceGetAttribute(&value, which, device), "asking about the device");
    return value;
  }

  static KernelLimits limits_from(int threads, int static_shared_bytes) {
    return {threads, device_attribute(hipDeviceAttributeMaxSharedMemoryPerBlock) - static_shared_bytes};
  }

  /// A kernel may use all the shared memory without asking, so there is no more to be had.
  static void allow_shared_bytes(const void* /*kernel*/, std::size_t bytes) {
    throw Error(Errc::invalid_argument,
                "shared_bytes is " + size_text(bytes) + ", but a block has " +
                    std::to_string(device_attribute(hipDeviceAttributeMaxSharedMemoryPerBlock)) +
                    " in all, the kernel's own included");
  }

  /// The hardware counts the threads along each dimension in 32 bits, and some releases let the count wrap.
  static void check_grid(const Dim3& grid, const Dim3& block) {
    if (grid.x * block.x <= UINT32_MAX && grid.y * block.y <= UINT32_MAX && grid.z * block.z <= UINT32_MAX) return;
    throw Error(Errc::invalid_argument, size_text(grid) + " blocks of " + size_text(block) +
                                            " threads make 2^32 or more along one dimension; use up::grid_stride");
  }
};

struct HipGlobals : HipCalls {
  static KernelLimits limits(const void* kernel) {
    hipFuncAttributes attributes{};
    check(hipFuncGetAttributes(&attributes, kernel), "finding the __global__ function");
    return limits_from(attributes.maxThreadsPerBlock, static_cast<int>(attributes.sharedSizeBytes));
  }

  static int best_block(const void* kernel, std::size_t shared_bytes, int most_threads) {
    int blocks = 0;
    int threads = 0;
    check(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel, shared_bytes, most_threads),
          "choosing a block size");
    return threads;
  }

  static int resident_blocks(const void* kernel, int threads, std::size_t shared_bytes) {
    int blocks = 0;
    check(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes), "choosing a grid size");
    return blocks * device_attribute(hipDeviceAttributeMultiprocessorCount);
  }

  static void launch(const void* kernel, const Dim3& grid, const Dim3& block, std::size_t shared_bytes, void* stream,
                     void** arguments) {
    check_grid(grid, block);
    const hipError_t status = hipLaunchKernel(kernel, to_vendor<dim3>(grid), to_vendor<dim3>(block), arguments,
                                              shared_bytes, static_cast<hipStream_t>(stream));
    if (status != hipSuccess) fail(status, launch_text(grid, block, shared_bytes));
  }
};

template <>
struct Launcher<hipFunction_t> : HipCalls {
  static constexpr const char* kKind = "a hipFunction_t";

  template <class Pointer>
  static constexpr bool kTakesPointer = true;

  static void enqueue(hipFunction_t kernel, const ExecutionPolicy& policy, void* stream,
                      std::span<const Argument> arguments) {
    launch_on_stream<Launcher>(kernel, policy, stream, arguments);
  }

  static KernelLimits limits(hipFunction_t kernel) {
    int threads = 0;
    int shared_bytes = 0;
    check(hipFuncGetAttribute(&threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel), "asking about the kernel");
    check(hipFuncGetAttribute(&shared_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel), "asking about the kernel");
    return limits_from(threads, shared_bytes);
  }

  static int best_block(hipFunction_t kernel, std::size_t shared_bytes, int most_threads) {
    int blocks = 0;
    int threads = 0;
    check(hipModuleOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel, shared_bytes, most_threads),
          "choosing a block size");
    return threads;
  }

  static int resident_blocks(hipFunction_t kernel, int threads, std::size_t shared_bytes) {
    int blocks = 0;
    check(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes),
          "choosing a grid size");
    return blocks * device_attribute(hipDeviceAttributeMultiprocessorCount);
  }

  static void launch(hipFunction_t kernel, const Dim3& grid, const Dim3& block, std::size_t shared_bytes, void* stream,
                     void** arguments) {
    check_grid(grid, block);
    const hipError_t status = hipModuleLaunchKernel(
        kernel, narrowed(grid.x), narrowed(grid.y), narrowed(grid.z), narrowed(block.x), narrowed(block.y),
        narrowed(block.z), narrowed(shared_bytes), static_cast<hipStream_t>(stream), arguments, nullptr);
    if (status != hipSuccess) fail(status, launch_text(grid, block, shared_bytes));
  }
};

}  // namespace upsweep::detail
