#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>

#include "backend/backend.hpp"

namespace upsweep::detail {

class DeviceState;

/// One copy between the host's memory and a device's.
struct Transfer {
  void* handle;
  std::size_t offset;
  std::byte* host;
  std::size_t bytes;
  bool is_upload;
};

/// A GPU reaches only pinned memory, and its driver moves any other through that on one thread. This does the same with
/// all the host's threads, while the GPU copies the neighbouring piece. A device has one.
class Staging {
 public:
  explicit Staging(DeviceState& device) : device_(device) {}

  /// As backend::Queue::write and `read`, which do whatever this would not speed up.
  void run(backend::Queue& queue, const Transfer& transfer);
  /// Frees the pinned memory, unless that is in use.
  void trim();

 private:
  bool has_room(std::size_t bytes);
  void run_in_pieces(backend::Queue& queue, backend::Queue& copier, const Transfer& transfer);

  DeviceState& device_;
  std::mutex mutex_;
  std::optional<backend::Device*> host_;  // once it has been looked for
  std::size_t slow_bytes_ = 0;            // that have gone through the driver, for want of room
  std::unique_ptr<backend::Memory> room_;
};

}  // namespace upsweep::detail
