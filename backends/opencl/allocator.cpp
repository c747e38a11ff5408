#include "opencl/allocator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/shortage.hpp"

namespace upsweep::opencl {
namespace {

/// A buffer, counted in `in_use` for as long as it lives.
class Memory final : public backend::Memory {
 public:
  Memory(OwnedMemory buffer, std::size_t bytes, std::atomic<std::size_t>& in_use)
      : backend::Memory(buffer.get()), buffer_(std::move(buffer)), bytes_(bytes), in_use_(in_use) {
    in_use_ += bytes_;
  }
  ~Memory() override { in_use_ -= bytes_; }

 private:
  OwnedMemory buffer_;
  std::size_t bytes_;
  std::atomic<std::size_t>& in_use_;
};

class MappedMemory final : public backend::Memory {
 public:
  MappedMemory(OwnedMemory buffer, void* address, cl_command_queue queue)
      : backend::Memory(address), buffer_(std::move(buffer)), queue_(queue) {}
  ~MappedMemory() override {
    clEnqueueUnmapMemObject(queue_, buffer_.get(), handle(), 0, nullptr, nullptr);
    clFinish(queue_);
  }

 private:
  OwnedMemory buffer_;
  cl_command_queue queue_;
};

bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
}

}  // namespace

Allocator::Allocator(Hardware hardware, cl_context context)
    : context_(context),
      queue_(create<OwnedQueue>("creating a queue", clCreateCommandQueue, context, hardware.id,
                                cl_command_queue_properties{0})),
      largest_(hardware.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
      capacity_(hardware.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE)) {}

std::unique_ptr<backend::Memory> Allocator::allocate(std::size_t bytes) {
  const std::size_t free = capacity_ - std::min<std::size_t>(in_use_, capacity_);
  const auto refusal = [&] {
    return backend::out_of_memory(
        bytes, fmt::format("at most {} are free, with a limit of {} for one buffer", free, largest_));
  };
  if (bytes > std::min(free, largest_)) throw refusal();

  cl_int status = CL_SUCCESS;
  OwnedMemory buffer(clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status));
  if (status == CL_SUCCESS) {
    const cl_uchar zero = 0;
    status = clEnqueueWriteBuffer(queue_.get(), buffer.get(), CL_TRUE, 0, sizeof zero, &zero, 0, nullptr, nullptr);
  }
  if (status == CL_SUCCESS) status = clFinish(queue_.get());
  if (is_out_of_memory(status)) throw refusal();
  check(status, "allocating");
  return std::make_unique<Memory>(std::move(buffer), bytes, in_use_);
}

std::unique_ptr<backend::Memory> Allocator::allocate_pinned(std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  OwnedMemory buffer(clCreateBuffer(context_, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status));
  void* address = nullptr;
  if (status == CL_SUCCESS) {
    address = clEnqueueMapBuffer(queue_.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                 nullptr, &status);
  }
  if (is_out_of_memory(status))
    throw backend::out_of_memory(bytes, backend::free_on_host() + ", but the driver cannot pin so many");
  check(status, "pinning host memory");
  return std::make_unique<MappedMemory>(std::move(buffer), address, queue_.get());
}

}  // namespace upsweep::opencl
