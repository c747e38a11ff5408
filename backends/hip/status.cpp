#include "hip/status.hpp"

#include <fmt/core.h>

#include "gpu/device.hpp"

namespace upsweep::hip {

std::string explain(hipError_t status) {
  const std::string name = hipGetErrorName(status);
  const std::string meaning = hipGetErrorString(status);
  return meaning == name ? name : fmt::format("{} ({})", name, meaning);
}

void check(hipError_t status, const char* action) {
  if (status != hipSuccess) throw gpu::vendor_error(action, explain(status), status == hipErrorOutOfMemory);
}

std::size_t attribute(int ordinal, hipDeviceAttribute_t which) {
  int value = 0;
  check(hipDeviceGetAttribute(&value, which, ordinal), "asking about a device");
  return static_cast<std::size_t>(value);
}

hipDevice_t device_of(int ordinal) {
  hipDevice_t device = 0;
  check(hipDeviceGet(&device, ordinal), "finding a device");
  return device;
}

}  // namespace upsweep::hip
