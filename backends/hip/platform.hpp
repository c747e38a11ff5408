// What differs between HIP on AMD's GPUs and on NVIDIA's. The build links one of platform_*.cpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/target.hpp"
#include "gpu/whereabouts.hpp"
#include "hip/compiler.hpp"
#include "hip/runtime.hpp"

namespace upsweep::hip {

struct Platform {
  /// What to try when there is no device.
  static const char* remedy();
  /// These two throw backend::UnusableGpu for a GPU that the kernels cannot be compiled for.
  static gpu::Target target(int ordinal);
  static Compiler compiler(int ordinal);
  /// Keeps the device open for as long as the process lasts.
  static void retain(int ordinal);
  static hipError_t allow_shared_bytes(hipFunction_t function, std::size_t bytes);

  static int ordinal_of(hipStream_t stream);
  static gpu::Whereabouts find_memory(void* address);
  static hipError_t ask_about_capture(hipStream_t stream, hipStreamCaptureStatus* status);
  static void exchange_capture_mode(hipStreamCaptureMode& mode);

  /// cuda/driver.hpp describes these four.
  static gpu::Whereabouts find_in_capture(hipStream_t stream, void* address);
  static void refuse_to_spoil_capture(hipStream_t stream);
  static std::uint64_t capture_id(hipStream_t stream);
  static bool tie_to_graph(hipStream_t stream, void (*release)(void*), void* data);
};

}  // namespace upsweep::hip
