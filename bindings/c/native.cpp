// The caller's own streams and memory.

#include <cstddef>

#include "c/boundary.hpp"
#include "c/vendors.hpp"
#include "memory/storage.hpp"

namespace up = upsweep;
using up::c::create;
using up::c::required;
using up::c::vendor;

namespace {

upsweep_buffer* wrap(upsweep_queue* queue, upsweep_backend backend, upsweep_type type, void* memory, std::size_t count,
                     bool is_const) {
  const up::Queue& owner = required(queue, "the queue");
  const auto& item = up::c::item_type(type);
  return new upsweep_buffer{up::dynamic::wrap(owner, vendor(backend), item, memory, count, is_const)};
}

}  // namespace

upsweep_status upsweep_queue_wrap(upsweep_backend backend, void* stream, upsweep_queue** queue) {
  return create(__func__, queue, [&] { return new upsweep_queue{up::detail::wrap_queue(vendor(backend), stream)}; });
}

upsweep_status upsweep_buffer_wrap(upsweep_queue* queue, upsweep_backend backend, upsweep_type type, void* memory,
                                   size_t count, upsweep_buffer** buffer) {
  return create(__func__, buffer, [&] { return wrap(queue, backend, type, memory, count, false); });
}

upsweep_status upsweep_buffer_wrap_const(upsweep_queue* queue, upsweep_backend backend, upsweep_type type,
                                         const void* memory, size_t count, upsweep_buffer** buffer) {
  return create(__func__, buffer, [&] { return wrap(queue, backend, type, const_cast<void*>(memory), count, true); });
}

upsweep_status upsweep_queue_native(const upsweep_queue* queue, upsweep_backend backend, void** stream) {
  return create(__func__, stream,
                [&] { return up::detail::native_queue(vendor(backend), required(queue, "the queue")); });
}

upsweep_status upsweep_buffer_native(const upsweep_buffer* buffer, upsweep_backend backend, void** memory,
                                     size_t* offset) {
  return create(__func__, memory, [&]() -> void* {
    const up::detail::View& view = required(buffer, "the buffer").view;
    const auto [handle, bytes] = up::detail::native_memory(vendor(backend), view);
    const bool is_address = !view.storage || view.storage->space() == nullptr;
    required(offset, "offset") = is_address ? 0 : bytes;
    return is_address ? static_cast<std::byte*>(handle) + bytes : handle;
  });
}
