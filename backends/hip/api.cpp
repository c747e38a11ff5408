#include "hip/api.hpp"

#include <fmt/core.h>

#include <array>
#include <tuple>

#include "gpu/plugin.hpp"
#include "gpu/stream_backend.hpp"

namespace upsweep::hip {
namespace {

/// For a failure that the caller can recover from, and should not meet again when checking HIP calls of their own.
hipError_t forgotten(hipError_t status) {
  if (status != hipSuccess) std::ignore = hipGetLastError();
  return status;
}

}  // namespace

// The device is set even if it is current. On NVIDIA a new thread has device 0 but no context until then, and the
// module calls need one. A failure here shows in the call that the scope is for.
Api::Scope::Scope(Context context)
    : has_switched_(hipGetDevice(&previous_) == hipSuccess && hipSetDevice(context.ordinal) == hipSuccess &&
                    previous_ != context.ordinal) {
  exchange_capture_mode(capture_mode_);
}

Api::Scope::~Scope() {
  exchange_capture_mode(capture_mode_);
  if (has_switched_) std::ignore = hipSetDevice(previous_);
}

hipError_t Api::allocate(void** pointer, std::size_t bytes) { return forgotten(hipMalloc(pointer, bytes)); }

hipError_t Api::allocate_pinned(void** pointer, std::size_t bytes) {
  return forgotten(hipHostMalloc(pointer, bytes, hipHostMallocPortable));
}

hipError_t Api::copy_to_device(void* destination, const void* source, std::size_t bytes, Stream stream) {
  return hipMemcpyAsync(destination, source, bytes, hipMemcpyHostToDevice, stream);
}

hipError_t Api::copy_to_host(void* destination, const void* source, std::size_t bytes, Stream stream) {
  return hipMemcpyAsync(destination, source, bytes, hipMemcpyDeviceToHost, stream);
}

int Api::start() {
  int count = 0;
  hipError_t status = hipInit(0);
  if (status == hipSuccess) status = hipGetDeviceCount(&count);
  if (status == hipSuccess && count == 0) status = hipErrorNoDevice;
  if (status != hipSuccess) {
    throw Error(Errc::no_device, fmt::format("the HIP runtime offers no device: {}; {}", explain(status), remedy()));
  }
  return count;
}

DeviceInfo Api::describe(int ordinal) {
  std::array<char, 256> name{};
  DeviceInfo info;
  check(hipDeviceGetName(name.data(), name.size() - 1, device_of(ordinal)), "asking for a device's name");
  check(hipDeviceTotalMem(&info.memory, device_of(ordinal)), "asking about a device's memory");
  info.name = name.data();
  info.is_gpu = true;
  return info;
}

Api::Context Api::open(int ordinal) {
  retain(ordinal);
  return {ordinal};
}

hipError_t Api::launch(Context /*context*/, Function function, const gpu::Dispatch& dispatch, Stream stream,
                       void** arguments) {
  return hipModuleLaunchKernel(function, static_cast<unsigned>(dispatch.blocks), 1, 1,
                               static_cast<unsigned>(dispatch.threads), 1, 1,
                               static_cast<unsigned>(dispatch.shared_bytes), stream, arguments, nullptr);
}

}  // namespace upsweep::hip

UPSWEEP_DEFINE_PLUGIN(upsweep::gpu::StreamBackend<upsweep::hip::Api>);
