#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "backend/backend.hpp"

namespace upsweep::gpu {

/// Brings a few words to the host in half the time that a copy takes. A kernel writes them to pinned memory, each with
/// a tag, and the host watches for those. A device has one.
class Courier {
 public:
  explicit Courier(backend::Device& device) : device_(device) {}

  /// As backend::Queue::read, but returns false if it has not served.
  bool read(backend::Queue& queue, void* handle, std::size_t offset, void* destination, std::size_t bytes);

 private:
  [[nodiscard]] bool has_arrived(std::size_t words) const;

  backend::Device& device_;
  std::mutex mutex_;
  std::uint64_t reads_ = 0;
  std::unique_ptr<backend::Memory> mailbox_;
  std::unique_ptr<backend::Kernel> kernel_;
};

}  // namespace upsweep::gpu
