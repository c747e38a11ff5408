#include <cstdint>
#include <tuple>
#include <upsweep/error.hpp>

#include "hip/amd.hpp"
#include "hip/platform.hpp"
#include "hip/status.hpp"

namespace upsweep::hip {

const char* Platform::remedy() { return "check rocminfo, HIP_VISIBLE_DEVICES and your access to /dev/kfd"; }

gpu::Target Platform::target(int ordinal) {
  return amd_target(attribute(ordinal, hipDeviceAttributeWarpSize),
                    attribute(ordinal, hipDeviceAttributeMultiprocessorCount),
                    attribute(ordinal, hipDeviceAttributeMaxSharedMemoryPerBlock));
}

// No attribute gives the architecture. The struct changes only with the library's soname, so the header that this is
// built with describes it.
Compiler Platform::compiler(int ordinal) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, ordinal), "asking for a device's architecture");
  return amd_compiler(properties.gcnArchName);
}

// AMD's devices are always open.
void Platform::retain(int /*ordinal*/) {}

// Any kernel may have all of the shared memory.
hipError_t Platform::allow_shared_bytes(hipFunction_t /*function*/, std::size_t /*bytes*/) { return hipSuccess; }

int Platform::ordinal_of(hipStream_t stream) {
  int ordinal = 0;
  // The null stream, hipStreamLegacy where there is one, and hipStreamPerThread.
  if (reinterpret_cast<std::uintptr_t>(stream) <= 2) {
    check(hipGetDevice(&ordinal), "asking for the current device");
  } else {
    ordinal = hipGetStreamDeviceId(stream);
  }
  if (ordinal < 0) throw Error(Errc::invalid_argument, "HIP does not know the stream; has it been destroyed?");
  return ordinal;
}

// An unknown address is an error up to ROCm 5, and has no device pointer after that.
gpu::Whereabouts Platform::find_memory(void* address) {
  gpu::Whereabouts found;
  hipPointerAttribute_t facts{};
  if (hipPointerGetAttributes(&facts, address) != hipSuccess) {
    std::ignore = hipGetLastError();
    return found;
  }
  found.address = facts.devicePointer;
  if (found.address == nullptr || facts.isManaged != 0 || facts.hostPointer != nullptr) return found;
  found.ordinal = facts.device;
  void* start = nullptr;
  std::size_t size = 0;
  check(hipMemGetAddressRange(&start, &size, address), "asking about the memory");
  found.bytes = size - static_cast<std::size_t>(static_cast<char*>(address) - static_cast<char*>(start));
  return found;
}

hipError_t Platform::ask_about_capture(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamIsCapturing(stream, status);
}

void Platform::exchange_capture_mode(hipStreamCaptureMode& mode) {
  std::ignore = hipThreadExchangeStreamCaptureMode(&mode);
}

}  // namespace upsweep::hip
