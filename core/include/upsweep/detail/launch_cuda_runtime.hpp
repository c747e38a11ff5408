// `__global__` functions through CUDA's runtime API, in the terms of launch_stream.hpp.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <upsweep/detail/launch_stream.hpp>

namespace upsweep::detail {

struct CudaGlobals {
  static constexpr Vendor kVendor = Vendor::cuda;

  static Errc code_of(cudaError_t status) {
    switch (status) {
      case cudaErrorInvalidValue:
      case cudaErrorInvalidConfiguration:
      case cudaErrorInvalidDeviceFunction:
      case cudaErrorInvalidResourceHandle:
      case cudaErrorLaunchOutOfResources:
        return Errc::invalid_argument;
      case cudaErrorNoKernelImageForDevice:
      case cudaErrorUnsupportedPtxVersion:
        return Errc::unsupported;
      case cudaErrorMemoryAllocation:
        return Errc::out_of_memory;
      default:
        return Errc::device_failure;
    }
  }

  [[noreturn]] static void fail(cudaError_t status, const std::string& action) {
    static_cast<void>(cudaGetLastError());  // or the program's next check would report it again
    throw launch_error(code_of(status), action, cudaGetErrorName(status));
  }

  static void check(cudaError_t status, const char* action) {
    if (status != cudaSuccess) fail(status, action);
  }

  static int device_attribute(cudaDeviceAttr which) {
    int device = 0;
    int value = 0;
    check(cudaGetDevice(&device), "finding the device");
    check(cudaDeviceGetAttribute(&value, which, device), "asking about the device");
    return value;
  }

  static cudaFuncAttributes attributes_of(const void* kernel) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "finding the __global__ function");
    return attributes;
  }

  static KernelLimits limits(const void* kernel) {
    const cudaFuncAttributes attributes = attributes_of(kernel);
    return {attributes.maxThreadsPerBlock, attributes.maxDynamicSharedSizeBytes};
  }

  static void allow_shared_bytes(const void* kernel, std::size_t bytes) {
    const int most = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                     static_cast<int>(attributes_of(kernel).sharedSizeBytes);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               std::max(static_cast<int>(bytes), most)),
          "asking for that many shared_bytes");
  }

  static int best_block(const void* kernel, std::size_t shared_bytes, int most_threads) {
    int blocks = 0;
    int threads = 0;
    check(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel, shared_bytes, most_threads),
          "choosing a block size");
    return threads;
  }

  static int resident_blocks(const void* kernel, int threads, std::size_t shared_bytes) {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes),
          "choosing a grid size");
    return blocks * device_attribute(cudaDevAttrMultiProcessorCount);
  }

  static void launch(const void* kernel, const Dim3& grid, const Dim3& block, std::size_t shared_bytes, void* stream,
                     void** arguments) {
    // To the library, null is the legacy stream, whatever default this file is compiled with.
    const cudaError_t status =
        cudaLaunchKernel(kernel, to_vendor<dim3>(grid), to_vendor<dim3>(block), arguments, shared_bytes,
                         stream == nullptr ? cudaStreamLegacy : static_cast<cudaStream_t>(stream));
    if (status != cudaSuccess) fail(status, launch_text(grid, block, shared_bytes));
  }
};

}  // namespace upsweep::detail
