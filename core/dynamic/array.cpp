#include "dynamic/array.hpp"

#include <span>

namespace upsweep::dynamic {

Ref Array::record_read() const {
  Ref item;
  detail::record_read(view, type->format(), detail::Direction::forward, &item);
  return item;
}

void Array::record_write(Ref item) const {
  detail::record_write(view, type->format(), &item, detail::Direction::forward);
}

Array allocate(const Queue& queue, const ItemType& type, std::size_t count) {
  return {&type, ir::with_type(type.stored.type, [&]<class T>(T) { return queue.allocate<T>(count).view(); })};
}

Array wrap(const Queue& queue, detail::Vendor vendor, const ItemType& type, void* memory, std::size_t count,
           bool is_const) {
  return {&type, detail::wrap_memory(vendor, queue, {memory, 0, count, type.bytes(), type.bytes(), is_const})};
}

void write(const Queue& queue, const Array& array, const void* items) {
  ir::with_type(array.type->stored.type, [&]<class T>(T) {
    queue.write(Buffer<T>(array.view), std::span(static_cast<const T*>(items), array.view.count));
  });
}

void read(const Queue& queue, const Array& array, void* items) {
  ir::with_type(array.type->stored.type, [&]<class T>(T) {
    queue.read(Buffer<T>(array.view), std::span(static_cast<T*>(items), array.view.count));
  });
}

}  // namespace upsweep::dynamic
