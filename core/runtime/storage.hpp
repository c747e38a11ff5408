// The memory behind Buffers and Scalars.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <upsweep/detail/recorder.hpp>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/batch_mark.hpp"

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

  BatchMark batch;

 private:
  DeviceState& device_;
  void* handle_;
  void* space_;
  std::uintptr_t origin_;
  Rights rights_;
};

/// Storage with an allocation of its own.
std::shared_ptr<Storage> allocate_storage(DeviceState& device, std::size_t bytes);
std::shared_ptr<Storage> storage_for(DeviceState& device, std::unique_ptr<backend::Memory> memory, Rights rights = {},
                                     NativeMemory parent = {});
/// Storage of `host`, which `device` allocates.
std::shared_ptr<Storage> allocate_pinned_storage(DeviceState& host, DeviceState& device, std::size_t bytes);

/// Small pieces of a device's memory, for Scalars, which are too many and too brief to get an allocation each.
/// It keeps up to 1 MiB of slabs that are out of use, and frees the rest.
class CellPool {
 public:
  explicit CellPool(DeviceState& device) : device_(device) {}

  View take(std::size_t bytes);

 private:
  struct Slab {
    std::unique_ptr<backend::Memory> memory;
    std::size_t bytes;
    std::size_t cells;
    std::vector<std::size_t> free;  // offsets

    [[nodiscard]] bool is_idle() const { return free.size() == cells; }
  };
  using Slabs = std::list<Slab>;  // those with room come first
  class Lease;

  void give_back(Slabs& slabs, Slabs::iterator slab, std::size_t offset);

  DeviceState& device_;
  std::mutex mutex_;
  std::map<std::size_t, Slabs> slabs_;  // by the size of a cell
  std::size_t idle_bytes_ = 0;
};

/// Throws `invalid_argument` if the view's memory is another device's.
void check_device(const View& view, const DeviceState& device);

/// The error for a write to memory that was lent for reading.
Error read_only_error();

}  // namespace upsweep::detail
