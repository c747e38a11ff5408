// HIP's handles are CUDA's here, so CUDA's driver API fills in where HIP has no call.

#include <algorithm>

#include "cuda/driver.hpp"
#include "gpu/nvidia.hpp"
#include "hip/entries.hpp"
#include "hip/platform.hpp"
#include "hip/status.hpp"

namespace upsweep::hip {
namespace {

int capability(int ordinal) {
  return static_cast<int>(10 * attribute(ordinal, hipDeviceAttributeComputeCapabilityMajor) +
                          attribute(ordinal, hipDeviceAttributeComputeCapabilityMinor));
}

}  // namespace

const Runtime& runtime() {
  static const Runtime kRuntime;
  return kRuntime;
}

const Hiprtc& hiprtc() {
  static const Hiprtc kHiprtc;
  return kHiprtc;
}

const char* Platform::remedy() {
  return "this build is for NVIDIA's GPUs, so check nvidia-smi and CUDA_VISIBLE_DEVICES";
}

gpu::Target Platform::target(int ordinal) {
  gpu::check_nvidia_capability(capability(ordinal));
  int shared_bytes = 0;
  check(hipCUResultTohipError(cuDeviceGetAttribute(&shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                                                   device_of(ordinal))),
        "asking about shared memory");
  return gpu::nvidia_target(attribute(ordinal, hipDeviceAttributeMultiprocessorCount),
                            static_cast<std::size_t>(shared_bytes), false);
}

// hipRTC hands back only PTX, which the driver compiles for the GPU at hand. So it need not be for a newer GPU than
// every NVRTC knows.
Compiler Platform::compiler(int ordinal) {
  return Compiler(gpu::nvrtc_options("compute", std::min(capability(ordinal), 90)));
}

// CUDA's runtime lets go of the context at exit, which may be before a static queue unloads its kernels.
void Platform::retain(int ordinal) {
  hipCtx_t primary = nullptr;
  check(hipDevicePrimaryCtxRetain(&primary, device_of(ordinal)), "opening the device");
}

hipError_t Platform::allow_shared_bytes(hipFunction_t function, std::size_t bytes) {
  return hipCUResultTohipError(
      cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes)));
}

int Platform::ordinal_of(hipStream_t stream) { return cuda::ordinal_of(stream); }

gpu::Whereabouts Platform::find_memory(void* address) { return cuda::find_memory(address); }

gpu::Whereabouts Platform::find_in_capture(hipStream_t stream, void* address) {
  return cuda::find_in_capture(stream, address);
}

hipError_t Platform::ask_about_capture(hipStream_t stream, hipStreamCaptureStatus* status) {
  refuse_to_spoil_capture(stream);
  return hipCUDAErrorTohipError(cudaStreamIsCapturing(stream, status));
}

void Platform::exchange_capture_mode(hipStreamCaptureMode& mode) { cudaThreadExchangeStreamCaptureMode(&mode); }

void Platform::refuse_to_spoil_capture(hipStream_t stream) { cuda::refuse_to_spoil_capture(stream); }

std::uint64_t Platform::capture_id(hipStream_t stream) { return cuda::capture_id(stream); }

bool Platform::tie_to_graph(hipStream_t stream, void (*release)(void*), void* data) {
  return cuda::tie_to_graph(stream, release, data);
}

}  // namespace upsweep::hip
