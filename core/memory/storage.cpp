#include "memory/storage.hpp"

#include <fmt/core.h>

#include <upsweep/buffer.hpp>
#include <utility>

#include "devices/device_state.hpp"

namespace upsweep::detail {
namespace {

thread_local std::uint64_t storages_made = 0;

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

std::uint64_t Storage::made() { return storages_made; }

Storage::Storage(DeviceState& device, void* handle, Rights rights, NativeMemory parent)
    : device_(device),
      handle_(handle),
      space_(parent.handle != nullptr ? parent.handle : handle),
      origin_(parent.offset),
      rights_(rights) {
  ++storages_made;
  if (device.has_addresses()) origin_ = reinterpret_cast<std::uintptr_t>(std::exchange(space_, nullptr));
}

std::shared_ptr<Storage> storage_for(DeviceState& device, std::unique_ptr<backend::Memory> memory, Rights rights,
                                     NativeMemory parent) {
  return std::make_shared<Allocation>(device, device, std::move(memory), rights, parent);
}

std::shared_ptr<Storage> allocate_pinned_storage(DeviceState& host, DeviceState& device, std::size_t bytes) {
  return std::make_shared<Allocation>(host, device, device.allocate_pinned(bytes));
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
          "the output wraps or borrows memory that is const or CL_MEM_READ_ONLY; lend it as writable, or write to "
          "another buffer"};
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
