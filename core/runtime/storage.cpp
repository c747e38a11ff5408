#include "runtime/storage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <upsweep/buffer.hpp>
#include <utility>

#include "runtime/device_state.hpp"

namespace upsweep::detail {
namespace {

constexpr std::size_t kSmallestCell = 16;
constexpr std::size_t kSlabBytes = 16 << 10;
constexpr std::size_t kMostIdleBytes = 1 << 20;

class Allocation final : public Storage {
 public:
  Allocation(DeviceState& device, DeviceState& maker, std::unique_ptr<backend::Memory> memory, Rights rights = {},
             NativeMemory parent = {})
      : Storage(device, memory->handle(), rights, parent), maker_(maker), memory_(std::move(memory)) {}
  ~Allocation() override { maker_.dispose(memory_); }

  [[nodiscard]] bool is_pinned() const override { return &maker_ != &device(); }

 private:
  DeviceState& maker_;
  std::unique_ptr<backend::Memory> memory_;
};

}  // namespace

Storage::Storage(DeviceState& device, void* handle, Rights rights, NativeMemory parent)
    : device_(device),
      handle_(handle),
      space_(parent.handle != nullptr ? parent.handle : handle),
      origin_(parent.offset),
      rights_(rights) {
  if (device.has_addresses()) origin_ = reinterpret_cast<std::uintptr_t>(std::exchange(space_, nullptr));
}

std::shared_ptr<Storage> storage_for(DeviceState& device, std::unique_ptr<backend::Memory> memory, Rights rights,
                                     NativeMemory parent) {
  return std::make_shared<Allocation>(device, device, std::move(memory), rights, parent);
}

std::shared_ptr<Storage> allocate_pinned_storage(DeviceState& host, DeviceState& device, std::size_t bytes) {
  return std::make_shared<Allocation>(host, device, device.allocate_pinned(bytes));
}

std::shared_ptr<Storage> allocate_storage(DeviceState& device, std::size_t bytes) {
  return storage_for(device, device.allocate(bytes));
}

class CellPool::Lease final : public Storage {
 public:
  Lease(CellPool& pool, Slabs& slabs, std::size_t offset)
      : Storage(pool.device_, slabs.front().memory->handle()),
        pool_(pool),
        slabs_(slabs),
        slab_(slabs.begin()),
        offset_(offset) {}
  ~Lease() override { pool_.give_back(slabs_, slab_, offset_); }

 private:
  CellPool& pool_;
  Slabs& slabs_;
  Slabs::iterator slab_;
  std::size_t offset_;
};

View CellPool::take(std::size_t bytes) {
  const std::size_t size = std::bit_ceil(std::max(bytes, kSmallestCell));
  std::unique_lock lock(mutex_);
  Slabs& slabs = slabs_[size];
  if (slabs.empty() || slabs.front().free.empty()) {
    lock.unlock();  // an allocation that fails at first makes the queues give their cells back
    const std::size_t slab_bytes = std::max(kSlabBytes, size);
    Slab fresh{device_.allocate(slab_bytes), slab_bytes, slab_bytes / size, {}};
    fresh.free.reserve(fresh.cells);
    for (std::size_t offset = 0; offset < slab_bytes; offset += size) fresh.free.push_back(offset);
    lock.lock();
    slabs.push_front(std::move(fresh));
    idle_bytes_ += slab_bytes;
    device_.count_pool(static_cast<std::ptrdiff_t>(slab_bytes));
  }
  Slab& slab = slabs.front();
  View view{std::make_shared<Lease>(*this, slabs, slab.free.back()), slab.free.back(), 1};
  if (slab.is_idle()) idle_bytes_ -= slab.bytes;
  slab.free.pop_back();
  if (slab.free.empty()) slabs.splice(slabs.end(), slabs, slabs.begin());
  return view;
}

void CellPool::give_back(Slabs& slabs, Slabs::iterator slab, std::size_t offset) {
  std::unique_lock lock(mutex_);
  if (slab->free.empty()) slabs.splice(slabs.begin(), slabs, slab);
  slab->free.push_back(offset);  // within its capacity
  if (!slab->is_idle()) return;
  if (idle_bytes_ + slab->bytes <= kMostIdleBytes) {
    idle_bytes_ += slab->bytes;
    return;
  }
  auto memory = std::move(slab->memory);
  device_.count_pool(-static_cast<std::ptrdiff_t>(slab->bytes));
  slabs.erase(slab);
  lock.unlock();  // freeing may wait for the device
  device_.dispose(memory);
}

void check_device(const View& view, const DeviceState& device) {
  if (!view.storage || &view.storage->device() == &device) return;
  if (view.storage->device().info().id == device.info().id) {
    throw Error(Errc::invalid_argument,
                "a Buffer or Scalar belongs to another context of this device; use a queue of that context, or "
                "download the data and upload it to this one");
  }
  throw Error(Errc::invalid_argument,
              fmt::format("a Buffer or Scalar belongs to another device, {}; use a queue of that device, or download "
                          "the data and upload it to this one",
                          view.storage->device().info().id));
}

Error read_only_error() {
  return {Errc::invalid_argument,
          "the output wraps memory that is const or CL_MEM_READ_ONLY; wrap it as writable, or write to another buffer"};
}

View slice(const View& view, std::size_t item_bytes, std::size_t offset, std::size_t count) {
  if (offset > view.count || count > view.count - offset) {
    const std::string place = view.storage ? " on " + view.storage->device().info().id : "";
    throw Error(
        Errc::out_of_range,
        fmt::format("upsweep::Buffer::slice{}: {} items from offset {} are out of range for a buffer of size {}; "
                    "keep offset + count within its size",
                    place, count, offset, view.count));
  }
  return {view.storage, view.offset + offset * item_bytes, count};
}

}  // namespace upsweep::detail
