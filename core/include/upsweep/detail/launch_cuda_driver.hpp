// A CUfunction through CUDA's driver API, in the terms of launch_stream.hpp.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <upsweep/detail/launch_stream.hpp>

namespace upsweep::detail {

template <>
struct Launcher<CUfunction> {
  static constexpr Vendor kVendor = Vendor::cuda;
  static constexpr const char* kKind = "a CUfunction";

  template <class Pointer>
  static constexpr bool kTakesPointer = true;

  static void enqueue(CUfunction kernel, const ExecutionPolicy& policy, void* stream,
                      std::span<const Argument> arguments) {
    check_arguments(kernel, arguments);
    launch_on_stream<Launcher>(kernel, policy, stream, arguments);
  }

  static Errc code_of(CUresult status) {
    switch (status) {
      case CUDA_ERROR_INVALID_VALUE:
      case CUDA_ERROR_INVALID_HANDLE:
      case CUDA_ERROR_INVALID_CONTEXT:
      case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        return Errc::invalid_argument;
      case CUDA_ERROR_NO_BINARY_FOR_GPU:
        return Errc::unsupported;
      case CUDA_ERROR_OUT_OF_MEMORY:
        return Errc::out_of_memory;
      default:
        return Errc::device_failure;
    }
  }

  [[noreturn]] static void fail(CUresult status, const std::string& action) {
    const char* name = nullptr;
    const bool is_known = cuGetErrorName(status, &name) == CUDA_SUCCESS;
    throw launch_error(code_of(status), action, is_known ? name : "error " + std::to_string(status));
  }

  static void check(CUresult status, const char* action) {
    if (status != CUDA_SUCCESS) fail(status, action);
  }

  /// Drivers describe a function's parameters from CUDA 12.4 on. The call is looked up, so that older ones still load.
  static void check_arguments(CUfunction kernel, std::span<const Argument> arguments) {
    using Describe = CUresult (*)(CUfunction, std::size_t index, std::size_t* offset, std::size_t* bytes);
    static const auto describe = [] {
      void* address = nullptr;
      const CUresult status =
          cuGetProcAddress("cuFuncGetParamInfo", &address, 12040, CU_GET_PROC_ADDRESS_DEFAULT, nullptr);
      return status == CUDA_SUCCESS ? reinterpret_cast<Describe>(address) : nullptr;
    }();
    if (describe == nullptr) return;

    std::size_t count = 0;
    for (std::size_t offset = 0, bytes = 0;; ++count) {
      const CUresult status = describe(kernel, count, &offset, &bytes);
      if (status == CUDA_ERROR_INVALID_VALUE) break;  // past the last
      check(status, "asking about the kernel's parameters");
      if (count >= arguments.size()) continue;
      const Argument& argument = arguments[count];
      const std::size_t given = argument.kind == Argument::Kind::buffer ? sizeof(void*) : argument.bytes;
      if (given == bytes) continue;
      throw Error(Errc::invalid_argument, "argument " + size_text(count) + " has " + size_text(given) +
                                              " bytes, but the kernel's parameter has " + size_text(bytes) +
                                              "; pass exactly the parameter's type");
    }
    check_argument_count(count, arguments.size());
  }

  static int device_attribute(CUdevice_attribute which) {
    CUdevice device = 0;
    int value = 0;
    check(cuCtxGetDevice(&device), "finding the device");
    check(cuDeviceGetAttribute(&value, which, device), "asking about the device");
    return value;
  }

  static KernelLimits limits(CUfunction kernel) {
    KernelLimits result{};
    check(cuFuncGetAttribute(&result.threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel),
          "asking about the kernel");
    check(cuFuncGetAttribute(&result.shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel),
          "asking about the kernel");
    return result;
  }

  static void allow_shared_bytes(CUfunction kernel, std::size_t bytes) {
    int own = 0;
    check(cuFuncGetAttribute(&own, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel), "asking about the kernel");
    const int most = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - own;
    check(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                             std::max(static_cast<int>(bytes), most)),
          "asking for that many shared_bytes");
  }

  static int best_block(CUfunction kernel, std::size_t shared_bytes, int most_threads) {
    int blocks = 0;
    int threads = 0;
    check(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel, nullptr, shared_bytes, most_threads),
          "choosing a block size");
    return threads;
  }

  static int resident_blocks(CUfunction kernel, int threads, std::size_t shared_bytes) {
    int blocks = 0;
    check(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes), "choosing a grid size");
    return blocks * device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  }

  static void launch(CUfunction kernel, const Dim3& grid, const Dim3& block, std::size_t shared_bytes, void* stream,
                     void** arguments) {
    // To the library, null is the legacy stream, whatever default this file is compiled with.
    const CUresult status =
        cuLaunchKernel(kernel, narrowed(grid.x), narrowed(grid.y), narrowed(grid.z), narrowed(block.x),
                       narrowed(block.y), narrowed(block.z), narrowed(shared_bytes),
                       stream == nullptr ? CU_STREAM_LEGACY : static_cast<CUstream>(stream), arguments, nullptr);
    if (status != CUDA_SUCCESS) fail(status, launch_text(grid, block, shared_bytes));
  }
};

}  // namespace upsweep::detail
