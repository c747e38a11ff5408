// Buffers, and copies to and from them.

#include <fmt/core.h>

#include "c/boundary.hpp"

namespace up = upsweep;
using up::c::create;
using up::c::guarded;
using up::c::required;
using up::dynamic::Array;

namespace {

Array allocate(const upsweep_queue* queue, upsweep_type type, std::size_t count) {
  const up::Queue& owner = required(queue, "the queue");
  return up::dynamic::allocate(owner, up::c::item_type(type), count);
}

void check_host_items(const Array& array, upsweep_type type, const void* items, std::size_t count) {
  if (const auto& given = up::c::item_type(type); &given != array.type) {
    up::c::refuse(fmt::format("the types differ: the items are {} and the buffer holds {}; convert with upsweep_map",
                              given.name, array.type->name));
  }
  if (count != array.view.count) {
    up::c::refuse(fmt::format("the sizes differ: there are {} items and the buffer has {}; slice the buffer to match",
                              count, array.view.count));
  }
  if (items == nullptr && count != 0) up::c::refuse_null("items");
}

}  // namespace

upsweep_status upsweep_allocate(upsweep_queue* queue, upsweep_type type, size_t count, upsweep_buffer** buffer) {
  return create(__func__, buffer, [&] { return new upsweep_buffer{allocate(queue, type, count)}; });
}

upsweep_status upsweep_upload(upsweep_queue* queue, upsweep_type type, const void* items, size_t count,
                              upsweep_buffer** buffer) {
  return create(__func__, buffer, [&] {
    const Array array = allocate(queue, type, count);
    check_host_items(array, type, items, count);
    up::dynamic::write(*queue, array, items);
    return new upsweep_buffer{array};
  });
}

upsweep_status upsweep_write(upsweep_queue* queue, upsweep_buffer* buffer, upsweep_type type, const void* items,
                             size_t count) {
  return guarded(__func__, [&] {
    const up::Queue& writer = required(queue, "the queue");
    check_host_items(required(buffer, "the buffer"), type, items, count);
    up::dynamic::write(writer, *buffer, items);
  });
}

upsweep_status upsweep_read(upsweep_queue* queue, const upsweep_buffer* buffer, upsweep_type type, void* items,
                            size_t count) {
  return guarded(__func__, [&] {
    const up::Queue& reader = required(queue, "the queue");
    check_host_items(required(buffer, "the buffer"), type, items, count);
    up::dynamic::read(reader, *buffer, items);
  });
}

upsweep_status upsweep_buffer_slice(upsweep_buffer* buffer, size_t offset, size_t count, upsweep_buffer** slice) {
  return create(__func__, slice,
                [&] { return new upsweep_buffer{required(buffer, "the buffer").slice(offset, count)}; });
}

size_t upsweep_buffer_size(const upsweep_buffer* buffer) { return buffer == nullptr ? 0 : buffer->view.count; }

upsweep_type upsweep_buffer_type(const upsweep_buffer* buffer) {
  if (buffer == nullptr) return 0;
  return UPSWEEP_BOOL + static_cast<upsweep_type>(buffer->type - up::dynamic::kItemTypes.data());
}

void upsweep_buffer_destroy(upsweep_buffer* buffer) { delete buffer; }
