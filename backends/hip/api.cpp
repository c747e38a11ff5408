#include "hip/api.hpp"

#include <fmt/core.h>

#include <array>
#include <tuple>
#include <upsweep/error.hpp>

namespace upsweep::hip {

// The device is set even if it is current. On NVIDIA a new thread has device 0 but no context until then, and the
// module calls need one. A failure here shows in the call that the scope is for.
Api::Scope::Scope(Context context)
    : has_switched_(runtime().current_device(&previous_) == hipSuccess &&
                    runtime().set_device(context.ordinal) == hipSuccess && previous_ != context.ordinal) {
  exchange_capture_mode(capture_mode_);
}

Api::Scope::~Scope() {
  exchange_capture_mode(capture_mode_);
  if (has_switched_) std::ignore = runtime().set_device(previous_);
}

hipError_t Api::allocate(void** pointer, std::size_t bytes) { return forgotten(runtime().allocate(pointer, bytes)); }

hipError_t Api::allocate_pinned(void** pointer, std::size_t bytes) {
  return forgotten(runtime().allocate_pinned(pointer, bytes, hipHostMallocPortable));
}

hipError_t Api::copy_to_device(void* destination, const void* source, std::size_t bytes, Stream stream) {
  return runtime().copy(destination, source, bytes, hipMemcpyHostToDevice, plain(stream));
}

hipError_t Api::copy_to_host(void* destination, const void* source, std::size_t bytes, Stream stream) {
  return runtime().copy(destination, source, bytes, hipMemcpyDeviceToHost, plain(stream));
}

hipError_t Api::fill(void* destination, int value, std::size_t bytes, Stream stream) {
  return runtime().fill(destination, value, bytes, plain(stream));
}

hipError_t Api::await_stream(Stream stream) { return runtime().await_stream(plain(stream)); }

hipError_t Api::stream_wait_event(Stream stream, Event event, unsigned flags) {
  refuse_to_spoil_capture(stream);
  return runtime().stream_wait_event(plain(stream), event, flags);
}

hipError_t Api::record_event(Event event, Stream stream) { return runtime().record_event(event, plain(stream)); }

int Api::start() {
  int count = 0;
  hipError_t status = runtime().init(0);
  if (status == hipSuccess) status = runtime().count_devices(&count);
  if (status == hipSuccess && count == 0) status = hipErrorNoDevice;
  if (status != hipSuccess) {
    throw Error(Errc::no_device, fmt::format("the HIP runtime offers no device: {}; {}", explain(status), remedy()));
  }
  return count;
}

DeviceInfo Api::describe(int ordinal) {
  std::array<char, 256> name{};
  DeviceInfo info;
  check(runtime().device_name(name.data(), name.size() - 1, device_of(ordinal)), "asking for a device's name");
  check(runtime().device_memory(&info.memory, device_of(ordinal)), "asking about a device's memory");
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
  return runtime().launch(function, static_cast<unsigned>(dispatch.blocks), 1, 1,
                          static_cast<unsigned>(dispatch.threads), 1, 1, static_cast<unsigned>(dispatch.shared_bytes),
                          plain(stream), arguments, nullptr);
}

}  // namespace upsweep::hip
