// Upsweep among a program's own HIP streams and memory.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <upsweep/detail/native.hpp>
#include <upsweep/upsweep.hpp>

namespace upsweep::hip {

/// A queue whose work goes into `stream`, which stays the caller's. A default stream is that of the current device.
[[nodiscard]] static inline Queue wrap(hipStream_t stream) {
// These differ from file to file, so this function is static.
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM) || defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  if (stream == nullptr) return detail::wrap_queue(detail::Vendor::hip, detail::per_thread_stream());
#endif
  return detail::wrap_queue(detail::Vendor::hip, stream);
}

/// The `count` items of device, managed or pinned memory at `items`, with no copy. They must last until the work on
/// them has ended. Const items can only be read.
template <class T>
[[nodiscard]] auto wrap(const Queue& queue, T* items, std::size_t count) {
  return detail::wrap_items(detail::Vendor::hip, queue, items, count);
}

[[nodiscard]] inline hipStream_t native(const Queue& queue) {
  return static_cast<hipStream_t>(detail::native_queue(detail::Vendor::hip, queue));
}

/// The device address of the first item. Keep the buffer for as long as that is in use.
template <class T>
[[nodiscard]] T* native(const Buffer<T>& buffer) {
  return detail::address_of(detail::Vendor::hip, buffer);
}

/// The number that `hipSetDevice` takes.
[[nodiscard]] inline int native(const Device& device) {
  return detail::native_device(detail::Vendor::hip, device).ordinal;
}

}  // namespace upsweep::hip
