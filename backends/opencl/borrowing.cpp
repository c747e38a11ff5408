#include "opencl/borrowing.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>

namespace upsweep::opencl {
namespace {

class SharedMemory final : public backend::Memory {
 public:
  explicit SharedMemory(cl_mem memory)
      : backend::Memory(memory), share_(share<OwnedMemory>(clRetainMemObject, memory)) {}

 private:
  OwnedMemory share_;
};

template <class Value>
Value property(cl_mem memory, cl_mem_info name) {
  return query<Value>(clGetMemObjectInfo, memory, name);
}

template <class Value>
Value property(cl_command_queue queue, cl_command_queue_info name) {
  return query<Value>(clGetCommandQueueInfo, queue, name);
}

void require(bool condition, const char* cause) {
  if (!condition) throw Error(Errc::invalid_argument, cause);
}

}  // namespace

backend::Home locate(cl_command_queue queue, std::span<const Found> devices) {
  require(queue != nullptr, "the queue is null; create it first");
  require(
      (property<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
      "the queue may run its work out of order; wrap an in-order queue");
  const auto found = std::ranges::find(devices, property<cl_device_id>(queue, CL_QUEUE_DEVICE),
                                       [](const Found& device) { return device.hardware.id; });
  if (found == devices.end()) {
    throw Error(Errc::no_device,
                "the queue is of a sub-device, or of a device that the kernels cannot run on; upsweep-info lists "
                "those that they can");
  }
  return {static_cast<std::size_t>(found - devices.begin()), property<cl_context>(queue, CL_QUEUE_CONTEXT)};
}

backend::Borrowed borrow(cl_mem memory, cl_context context) {
  require(property<cl_context>(memory, CL_MEM_CONTEXT) == context,
          "the memory belongs to another context; wrap a queue of that context, and use that");
  require(property<cl_mem_object_type>(memory, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER,
          "the memory is an image or a pipe; wrap a buffer");
  auto* const parent = property<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  cl_mem whole = parent != nullptr ? parent : memory;
  // A device that shares the host's memory would use it where it is.
  require(reinterpret_cast<std::uintptr_t>(property<void*>(whole, CL_MEM_HOST_PTR)) % 16 == 0,
          "the host memory behind the buffer is not aligned; start it at a multiple of 16 bytes");
  const auto flags = property<cl_mem_flags>(memory, CL_MEM_FLAGS);
  return {.memory = std::make_unique<SharedMemory>(memory),
          .bytes = property<std::size_t>(memory, CL_MEM_SIZE),
          .kernels_may_read = (flags & CL_MEM_WRITE_ONLY) == 0,
          .kernels_may_write = (flags & CL_MEM_READ_ONLY) == 0,
          .parent = {parent, property<std::size_t>(memory, CL_MEM_OFFSET)}};
}

}  // namespace upsweep::opencl
