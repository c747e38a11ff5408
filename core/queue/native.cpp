// Wraps the user's streams and memory, and hands out ours.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <upsweep/detail/native.hpp>

#include "devices/registry.hpp"
#include "queue/queue_state.hpp"

namespace upsweep::detail {
namespace {

/// Runs the body of `vendor::function`, on a device that must be the vendor's.
template <class Body>
auto call_as(Vendor vendor, std::string_view function, const DeviceState& device, const Body& body) {
  return device.call(fmt::format("{}::{}", name_of(vendor), function), [&] {
    if (device.vendor() != vendor) {
      throw Error(Errc::invalid_argument,
                  fmt::format("the device is not of the {0} backend; choose the device \"{0}\", or use {1} handles",
                              name_of(vendor), name_of(device.vendor())));
    }
    return body();
  });
}

std::size_t checked_count(const Loan& loan, std::size_t bytes, bool has_addresses) {
  const std::size_t room = std::min<std::size_t>(bytes, PTRDIFF_MAX) / loan.item_bytes;
  const bool takes_rest = loan.count == kAnySize && !has_addresses;
  if (loan.first <= room && (takes_rest || loan.count <= room - loan.first)) {
    return takes_rest ? room - loan.first : loan.count;
  }
  if (bytes == SIZE_MAX) {
    throw Error(Errc::invalid_argument,
                fmt::format("the size of {} items overflows; was a negative count converted to size_t?", loan.count));
  }
  throw Error(Errc::out_of_range,
              fmt::format("{} items from item {} are out of range for memory that has room for {}; give a count of "
                          "items, not of bytes",
                          takes_rest ? 0 : loan.count, loan.first, room));
}

}  // namespace

Vendor vendor_of(const Device& device) { return device.state().vendor(); }

Queue wrap_queue(Vendor vendor, void* stream) {
  DeviceState& device = device_of(vendor, stream);
  return Queue(call_as(vendor, "wrap", device, [&] { return device.create_queue(stream); }));
}

View wrap_memory(Vendor vendor, const Queue& queue, const Loan& loan) {
  DeviceState& device = queue.state()->device();
  return call_as(vendor, "wrap", device, [&]() -> View {
    if (loan.count == 0) return {};
    if (loan.handle == nullptr) throw Error(Errc::invalid_argument, "the memory is null; allocate it first");
    backend::Borrowed borrowed = device.backend().borrow(loan.handle, queue.state()->native());
    const std::size_t count = checked_count(loan, borrowed.bytes, device.has_addresses());
    if (borrowed.offset % loan.item_alignment != 0) {
      throw Error(
          Errc::invalid_argument,
          fmt::format("the memory is not aligned for its items; start at a multiple of {} bytes", loan.item_alignment));
    }
    const Rights rights{borrowed.kernels_may_read, borrowed.kernels_may_write && !loan.is_const, !loan.is_const};
    return {storage_for(device, std::move(borrowed.memory), rights, borrowed.parent),
            borrowed.offset + loan.first * loan.item_bytes, count};
  });
}

void* native_queue(Vendor vendor, const Queue& queue) {
  return call_as(vendor, "native", queue.state()->device(), [&] { return queue.state()->native(); });
}

NativeDevice native_device(Vendor vendor, const Device& device) {
  return call_as(vendor, "native", device.state(), [&] { return device.state().native(); });
}

NativeMemory native_memory(Vendor vendor, const View& view, Recipient recipient) {
  if (!view.storage) return {};
  return call_as(vendor, "native", view.storage->device(), [&]() -> NativeMemory {
    const Storage& storage = *view.storage;
    if (recipient == Recipient::user && storage.block() != nullptr) storage.block()->expose();
    if (storage.space() == nullptr) return {storage.handle(), view.offset};
    return {storage.space(), storage.origin() + view.offset};
  });
}

void run_native(const Queue& queue, std::string_view name, std::span<const View> views,
                const std::function<void(void* stream)>& enqueue) {
  QueueState& state = *queue.state();
  state.device().call(name, [&] {
    for (const View& view : views) check_device(view, state.device());
    state.run_native(views, enqueue);
  });
}

}  // namespace upsweep::detail
