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

}  // namespace upsweep::hip
