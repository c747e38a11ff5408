#include "cuda/driver.hpp"

#include <fmt/core.h>

#include <array>

#include "gpu/device.hpp"

namespace upsweep::cuda {
namespace {

int ordinal_of_primary(CUcontext context, const char* owned) {
  int count = 0;
  check(cuDeviceGetCount(&count), "counting devices");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    unsigned flags = 0;
    int is_active = 0;
    check(cuDeviceGet(&device, ordinal), "finding a device");
    check(cuDevicePrimaryCtxGetState(device, &flags, &is_active), "asking about a device");
    if (is_active == 0) continue;  // asking for its context would start it
    CUcontext primary = nullptr;
    check(cuDevicePrimaryCtxRetain(&primary, device), "opening the device");
    check(cuDevicePrimaryCtxRelease(device), "opening the device");
    if (primary == context) return ordinal;
  }
  throw Error(Errc::invalid_argument,
              fmt::format("the {} belongs to another context; make it in the device's primary context, as CUDA's "
                          "runtime API does",
                          owned));
}

}  // namespace

std::string explain(CUresult status) {
  const char* name = "an unknown error";
  const char* meaning = "";
  if (cuGetErrorName(status, &name) != CUDA_SUCCESS || cuGetErrorString(status, &meaning) != CUDA_SUCCESS) {
    return fmt::format("error {}", static_cast<int>(status));
  }
  return fmt::format("{} ({})", name, meaning);
}

void check(CUresult status, const char* action) {
  if (status != CUDA_SUCCESS) throw gpu::vendor_error(action, explain(status), status == CUDA_ERROR_OUT_OF_MEMORY);
}

int ordinal_of(CUstream stream) {
  CUcontext context = nullptr;
  if (stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
    check(cuCtxGetCurrent(&context), "asking for the current device");
    if (context == nullptr) return 0;  // as the runtime API would choose
  } else {
    check(cuStreamGetCtx(stream, &context), "asking about the stream");
  }
  return ordinal_of_primary(context, "stream");
}

gpu::Whereabouts find_memory(void* address) {
  // An address that the driver does not know leaves these as they are.
  gpu::Whereabouts found;
  unsigned type = 0;
  unsigned is_managed = 0;
  int ordinal = 0;
  CUcontext context = nullptr;
  CUdeviceptr start = 0;
  std::size_t size = 0;
  std::array names = {CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                      CU_POINTER_ATTRIBUTE_IS_MANAGED,     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                      CU_POINTER_ATTRIBUTE_CONTEXT,        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                      CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, names.size()> values = {static_cast<void*>(&found.address), &type,  &is_managed, &ordinal,
                                            static_cast<void*>(&context),       &start, &size};
  const auto pointer = reinterpret_cast<CUdeviceptr>(address);
  check(cuPointerGetAttributes(names.size(), names.data(), values.data(), pointer), "asking about the memory");
  if (type == 0) return {};
  if (pointer - start < size) found.bytes = size - (pointer - start);
  if (type != CU_MEMORYTYPE_DEVICE || is_managed != 0) return found;
  // Memory from a pool, or mapped by hand, has no context. Another GPU's may have no address here.
  found.address = address;
  found.ordinal = context == nullptr ? ordinal : ordinal_of_primary(context, "memory");
  return found;
}

}  // namespace upsweep::cuda
