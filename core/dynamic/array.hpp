// A Buffer whose item type is chosen as the program runs.
#pragma once

#include <cstddef>
#include <upsweep/detail/native.hpp>
#include <upsweep/queue.hpp>

#include "dynamic/item_type.hpp"

namespace upsweep::dynamic {

struct Array {
  const ItemType* type;
  detail::View view;

  [[nodiscard]] Array slice(std::size_t offset, std::size_t count) const {
    return {type, detail::slice(view, type->bytes(), offset, count)};
  }

  /// These two record a touch of the item at hand, as memory holds it.
  [[nodiscard]] Ref record_read() const;
  void record_write(Ref item) const;
  /// The same for a value of any type, which is converted.
  void record_output(Ref value) const { record_write(type->pack(value)); }
};

Array allocate(const Queue& queue, const ItemType& type, std::size_t count);
Array wrap(const Queue& queue, detail::Vendor vendor, const ItemType& type, void* memory, std::size_t count,
           bool is_const);

/// `items` has the array's type and size.
void write(const Queue& queue, const Array& array, const void* items);
void read(const Queue& queue, const Array& array, void* items);

}  // namespace upsweep::dynamic
