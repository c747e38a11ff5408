// The memory behind Buffers and Scalars.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <upsweep/detail/recorder.hpp>

#include "backend/backend.hpp"
#include "support/batch_mark.hpp"

namespace upsweep::detail {

class DeviceState;
class PoolBlock;
class Suspects;

/// What may be done with memory. Only what a user has wrapped or lent can have limits.
struct Rights {
  bool kernels_read = true;
  bool kernels_write = true;
  bool host_writes = true;
};

/// Memory that Views share. It is given back when the last View is gone and no queue has work on it.
class Storage : public backend::Resource {
 public:
  Storage(DeviceState& device, void* handle, Rights rights = {}, NativeMemory parent = {});
  Storage(DeviceState& device, void* handle, PoolBlock& block) : Storage(device, handle) { block_ = &block; }

  /// How many the calling thread has made.
  static std::uint64_t made();

  [[nodiscard]] DeviceState& device() const { return device_; }
  [[nodiscard]] void* handle() const { return handle_; }
  [[nodiscard]] Rights rights() const { return rights_; }
  /// For good, and before it is shared.
  void forbid_writes() { rights_.kernels_write = rights_.host_writes = false; }
  /// The block that it leases, if it is a whole one from the pool.
  [[nodiscard]] PoolBlock* block() const { return block_; }

  [[nodiscard]] virtual bool is_pinned() const { return false; }
  /// Only a cell keeps track of the calls that its contents came from.
  [[nodiscard]] virtual Suspects* suspects() { return nullptr; }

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
  PoolBlock* block_ = nullptr;
};

/// Storage for memory of the user's.
std::shared_ptr<Storage> storage_for(DeviceState& device, std::unique_ptr<backend::Memory> memory, Rights rights = {},
                                     NativeMemory parent = {});
/// Storage of `host`, which `device` allocates.
std::shared_ptr<Storage> allocate_pinned_storage(DeviceState& host, DeviceState& device, std::size_t bytes);

/// Throws `invalid_argument` if the view's memory is another device's.
void check_device(const View& view, const DeviceState& device);

/// The error for a write to memory that was lent for reading.
Error read_only_error();

}  // namespace upsweep::detail
