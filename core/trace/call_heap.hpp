#pragma once

#include <cstddef>
#include <memory_resource>
#include <new>

#include "calls/primitive.hpp"
#include "devices/device_state.hpp"

namespace upsweep::detail {

/// The host's heap, whose failure is an error of the call. The user's code around it may throw what it likes.
class CallHeap final : public std::pmr::memory_resource {
 public:
  CallHeap(const DeviceState& device, Primitive primitive) : device_(device), primitive_(primitive) {}

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override try {
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  } catch (const std::bad_alloc&) {
    device_.fail(name_of(primitive_), backend::HeapShortage(bytes));
  }

  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  const DeviceState& device_;
  Primitive primitive_;
};

}  // namespace upsweep::detail
