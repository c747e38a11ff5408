// Upsweep among a program's own OpenCL queues and memory.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <type_traits>
#include <upsweep/detail/launch_opencl.hpp>  // for a launch.hpp that came before OpenCL's header
#include <upsweep/detail/native.hpp>
#include <upsweep/upsweep.hpp>

namespace upsweep::opencl {

/// A queue whose work goes into an in-order queue of the caller's, which it retains. Its device is one of that queue's
/// context, and that context is retained until the process ends.
[[nodiscard]] inline Queue wrap(cl_command_queue queue) { return detail::wrap_queue(detail::Vendor::opencl, queue); }

/// The `count` items of a buffer from item `first` on, with no copy. It retains the buffer, which must be of the
/// queue's context. If T is const, the items can only be read.
template <class T>
[[nodiscard]] auto wrap(const Queue& queue, cl_mem memory, std::size_t first, std::size_t count) {
  const detail::Loan loan{memory, first, count, sizeof(T), alignof(T), std::is_const_v<T>};
  return Buffer<std::remove_const_t<T>>(detail::wrap_memory(detail::Vendor::opencl, queue, loan));
}

/// As many items as the buffer holds.
template <class T>
[[nodiscard]] auto wrap(const Queue& queue, cl_mem memory) {
  return wrap<T>(queue, memory, 0, detail::kAnySize);
}

struct NativeBuffer {
  cl_mem memory;       ///< Null for an empty buffer.
  std::size_t offset;  ///< In bytes, to the first item.
};

struct NativeDevice {
  cl_context context;
  cl_device_id id;
};

// None of these retains what it returns.

[[nodiscard]] inline cl_command_queue native(const Queue& queue) {
  return static_cast<cl_command_queue>(detail::native_queue(detail::Vendor::opencl, queue));
}

template <class T>
[[nodiscard]] NativeBuffer native(const Buffer<T>& buffer) {
  const auto [handle, offset] = detail::native_memory(detail::Vendor::opencl, buffer.view());
  return {static_cast<cl_mem>(handle), offset};
}

[[nodiscard]] inline NativeDevice native(const Device& device) {
  const detail::NativeDevice found = detail::native_device(detail::Vendor::opencl, device);
  return {static_cast<cl_context>(found.context), static_cast<cl_device_id>(found.id)};
}

}  // namespace upsweep::opencl
