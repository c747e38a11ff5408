// Upsweep among a program's own CUDA streams and memory.
#pragma once

#include <cstddef>
#include <upsweep/detail/native.hpp>
#include <upsweep/upsweep.hpp>

struct CUstream_st;  // NOLINT(readability-identifier-naming): what cudaStream_t and CUstream both point to

namespace upsweep::cuda {

/// A queue whose work goes into `stream`, which stays the caller's. A default stream is that of the current device.
[[nodiscard]] static inline Queue wrap(CUstream_st* stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM  // which differs from file to file, so this function is static
  if (stream == nullptr) return detail::wrap_queue(detail::Vendor::cuda, detail::per_thread_stream());
#endif
  return detail::wrap_queue(detail::Vendor::cuda, stream);
}

/// The `count` items of device, managed or pinned memory at `items`, with no copy. They must last until the work on
/// them has ended. Const items can only be read.
template <class T>
[[nodiscard]] auto wrap(const Queue& queue, T* items, std::size_t count) {
  return detail::wrap_items(detail::Vendor::cuda, queue, items, count);
}

[[nodiscard]] inline CUstream_st* native(const Queue& queue) {
  return static_cast<CUstream_st*>(detail::native_queue(detail::Vendor::cuda, queue));
}

/// The device address of the first item. Keep the buffer for as long as that is in use.
template <class T>
[[nodiscard]] T* native(const Buffer<T>& buffer) {
  return detail::address_of(detail::Vendor::cuda, buffer);
}

/// The number that `cudaSetDevice` takes.
[[nodiscard]] inline int native(const Device& device) {
  return detail::native_device(detail::Vendor::cuda, device).ordinal;
}

}  // namespace upsweep::cuda
