#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "backend/backend.hpp"
#include "opencl/api.hpp"

namespace upsweep::opencl {

/// Makes buffers that really have their memory. Left alone, a driver may promise more than there is and fail at the
/// first use. The context must outlive the allocator, and the allocator its buffers.
class Allocator {
 public:
  Allocator(Hardware hardware, cl_context context);

  /// Throws `out_of_memory`. Any number of threads may call this at once.
  std::unique_ptr<backend::Memory> allocate(std::size_t bytes);
  /// OpenCL has no call for it, but drivers pin a buffer of host memory while that is mapped.
  std::unique_ptr<backend::Memory> allocate_pinned(std::size_t bytes);

 private:
  cl_context context_;
  OwnedQueue queue_;  ///< For the first use of each buffer, which then need not wait behind the user's work.
  std::size_t largest_;
  std::size_t capacity_;
  std::atomic<std::size_t> in_use_ = 0;
};

}  // namespace upsweep::opencl
