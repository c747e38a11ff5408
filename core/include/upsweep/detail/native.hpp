// Vendors' handles, as `void*`, so that the library needs no vendor's header. The interop headers give them types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <upsweep/queue.hpp>

namespace upsweep::detail {

enum class Vendor : std::uint8_t {
#define UPSWEEP_BACKEND_ROW(name, ...) name,
#include <upsweep/detail/backends.def>
};

UPSWEEP_EXPORT Vendor vendor_of(const Device& device);
/// The backend's name.
UPSWEEP_EXPORT std::string_view name_of(Vendor vendor);

/// An address, or a `cl_mem`, and a distance from it in bytes.
struct NativeMemory {
  void* handle = nullptr;
  std::size_t offset = 0;
};

/// What the vendor calls a device: a context, if it has them, and an ordinal or a `cl_device_id`.
struct NativeDevice {
  void* context = nullptr;
  int ordinal = 0;
  void* id = nullptr;
};

/// The items that a caller lends. `count` may be kAnySize for the rest of a `cl_mem`.
struct Loan {
  void* handle;
  std::size_t first;
  std::size_t count;
  std::size_t item_bytes;
  std::size_t item_alignment;
  bool is_const;
};

/// Who gets a buffer's handle. The queue sees a launch through `run_native`, but not what else the user does.
enum class Recipient : std::uint8_t { user, launch };

/// The handle that means a different stream on each thread, to CUDA and HIP alike.
inline void* per_thread_stream() { return reinterpret_cast<void*>(2); }  // NOLINT(performance-no-int-to-ptr)

/// Each of these throws `invalid_argument` if the queue or memory is not the vendor's.
UPSWEEP_EXPORT Queue wrap_queue(Vendor vendor, void* stream);
UPSWEEP_EXPORT View wrap_memory(Vendor vendor, const Queue& queue, const Loan& loan);
UPSWEEP_EXPORT void* native_queue(Vendor vendor, const Queue& queue);
UPSWEEP_EXPORT NativeDevice native_device(Vendor vendor, const Device& device);
UPSWEEP_EXPORT NativeMemory native_memory(Vendor vendor, const View& view, Recipient recipient = Recipient::user);

/// Calls `enqueue` with the queue's stream (null on the CPU), its device current, and no other thread's work between.
/// The views must be the device's, and stay alive until that work ends. An Error gets `name` and the device's id.
UPSWEEP_EXPORT void run_native(const Queue& queue, std::string_view name, std::span<const View> views,
                               const std::function<void(void* stream)>& enqueue);

template <class T>
Buffer<std::remove_const_t<T>> wrap_items(Vendor vendor, const Queue& queue, T* items, std::size_t count) {
  using Item = std::remove_const_t<T>;
  const Loan loan{const_cast<Item*>(items), 0, count, sizeof(T), alignof(T), std::is_const_v<T>};
  return Buffer<Item>(wrap_memory(vendor, queue, loan));
}

inline void* address_of(Vendor vendor, const View& view, Recipient recipient = Recipient::user) {
  const auto [handle, offset] = native_memory(vendor, view, recipient);
  return static_cast<std::byte*>(handle) + offset;
}

template <class T>
T* address_of(Vendor vendor, const Buffer<T>& buffer) {
  return static_cast<T*>(address_of(vendor, buffer.view()));
}

}  // namespace upsweep::detail
