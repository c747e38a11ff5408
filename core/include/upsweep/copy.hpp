// Copies between buffers, which may be of different devices.
#pragma once

#include <cstddef>
#include <upsweep/queue.hpp>

namespace upsweep {
namespace detail {

UPSWEEP_EXPORT void copy_items(const Queue& queue, const View& from, const View& to, std::size_t item_bytes);
UPSWEEP_EXPORT void copy_items(const Queue& from_queue, const View& from, const Queue& to_queue, const View& to,
                               std::size_t item_bytes);

}  // namespace detail

/// Copies in the queue's order. One buffer is of its device, and the other of that or of the cpu device. Pinned memory
/// is in use until the work has ended; other host memory is free on return.
template <class T>
void copy(const Queue& queue, const Buffer<T>& from, const Buffer<T>& to) {
  detail::copy_items(queue, from.view(), to.view(), sizeof(T));
}

/// Copies between any two devices, after the work so far on both queues. It waits for both.
template <class T>
void copy(const Queue& from_queue, const Buffer<T>& from, const Queue& to_queue, const Buffer<T>& to) {
  detail::copy_items(from_queue, from.view(), to_queue, to.view(), sizeof(T));
}

}  // namespace upsweep
