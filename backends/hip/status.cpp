#include "hip/status.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <tuple>

#include "gpu/device.hpp"
#include "hip/entries.hpp"

namespace upsweep::hip {

std::string explain(hipError_t status) {
  const std::string name = runtime().error_name(status);
  const std::string meaning = runtime().error_meaning(status);
  return meaning == name ? name : fmt::format("{} ({})", name, meaning);
}

void check(hipError_t status, const char* action) {
  if (status != hipSuccess) throw gpu::vendor_error(action, explain(status), status == hipErrorOutOfMemory);
}

hipError_t forgotten(hipError_t status) {
  if (status != hipSuccess) std::ignore = runtime().take_last_error();
  return status;
}

int release() {
  int version = 0;
  check(runtime().version(&version), "asking for the runtime's version");
  return version;
}

hipStream_t plain(hipStream_t stream) { return reinterpret_cast<std::uintptr_t>(stream) == 1 ? nullptr : stream; }

std::size_t attribute(int ordinal, hipDeviceAttribute_t which) {
  int value = 0;
  check(runtime().device_attribute(&value, which, ordinal), "asking about a device");
  return static_cast<std::size_t>(value);
}

hipDevice_t device_of(int ordinal) {
  hipDevice_t device = 0;
  check(runtime().get_device(&device, ordinal), "finding a device");
  return device;
}

}  // namespace upsweep::hip
