// The memory behind Buffers and Scalars.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <upsweep/detail/recorder.hpp>
#include <vector>

#include "runtime/backend.hpp"

namespace upsweep::detail {

class DeviceState;

/// What may be done with memory. Only a user's own can have limits.
struct Rights {
  bool kernels_read = true;
  bool kernels_write = true;
  bool host_writes = true;
};

/// Memory that Views share. It is given back when the last View is gone and no queue retains it.
class Storage : public backend::Resource {
 public:
  Storage(DeviceState& device, void* handle, Rights rights = {}, NativeMemory parent = {});

  [[nodiscard]] DeviceState& device() const { return device_; }
  [[nodiscard]] void* handle() const { return handle_; }
  [[nodiscard]] Rights rights() const { return rights_; }

  [[nodiscard]] virtual bool is_pinned() const { return false; }

  /// The place of the first byte. Two storages can overlap only if they have the same space: null for addresses, and
  /// otherwise the handle of the whole allocation.
  [[nodiscard]] std::uintptr_t origin() const { return origin_; }
  [[nodiscard]] void* space() const { return space_; }

  /// Notes that a queue's batch uses this. Returns false if that was known.
  bool join_batch(std::uint64_t batch) {
    if (batch_.load(std::memory_order_relaxed) == batch) return false;
    batch_.store(batch, std::memory_order_relaxed);
    return true;
  }

 private:
  DeviceState& device_;
  void* handle_;
  void* space_;
  std::uintptr_t origin_;
  Rights rights_;
  std::atomic<std::uint64_t> batch_ = 0;
};

/// Storage with an allocation of its own.
std::shared_ptr<Storage> allocate_storage(DeviceState& device, std::size_t bytes);
std::shared_ptr<Storage> storage_for(DeviceState& device, std::unique_ptr<backend::Memory> memory, Rights rights = {},
                                     NativeMemory parent = {});
/// Storage of `host`, which `device` allocates.
std::shared_ptr<Storage> allocate_pinned_storage(DeviceState& host, DeviceState& device, std::size_t bytes);

/// Small pieces of a device's memory, for Scalars, which are too many and too brief to get an allocation each.
class CellPool {
 public:
  explicit CellPool(DeviceState& device) : device_(device) {}

  View take(std::size_t bytes);

 private:
  struct Place {
    void* handle;
    std::size_t offset;
  };
  class Lease;

  DeviceState& device_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<backend::Memory>> slabs_;
  std::map<std::size_t, std::vector<Place>> free_;  // by size
};

/// Throws `invalid_argument` if the view's memory is another device's.
void check_device(const View& view, const DeviceState& device);

/// The error for a write to memory that was lent for reading.
Error read_only_error();

}  // namespace upsweep::detail
