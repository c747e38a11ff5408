// Devices and queues.

#include <fmt/core.h>

#include <upsweep/error.hpp>
#include <utility>

#include "c/boundary.hpp"
#include "c/vendors.hpp"

namespace up = upsweep;
using up::c::create;
using up::c::guarded;
using up::c::required;

namespace {

// A device's state is never destroyed, so its address can be the handle.
upsweep_device* handle_of(const up::Device& device) { return reinterpret_cast<upsweep_device*>(&device.state()); }

up::Device device_of(upsweep_device* handle) {
  if (handle == nullptr) up::c::refuse_null("the device");
  return up::Device(*reinterpret_cast<up::detail::DeviceState*>(handle));
}

}  // namespace

const char* upsweep_version() { return UPSWEEP_VERSION; }

upsweep_status upsweep_device_by_name(const char* name, upsweep_device** device) {
  return create(__func__, device, [&] { return handle_of(name == nullptr ? up::Device() : up::Device(name)); });
}

upsweep_status upsweep_device_count(int* count) {
  return guarded(__func__, [&] { required(count, "count") = static_cast<int>(up::devices().size()); });
}

upsweep_status upsweep_device_by_number(int number, upsweep_device** device) {
  return create(__func__, device, [&] {
    const auto all = up::devices();
    if (number < 0 || std::cmp_greater_equal(number, all.size())) {
      throw up::Error(up::Errc::no_device, fmt::format("there is no device number {}; the numbers run from 0 to {}",
                                                       number, all.size() - 1));
    }
    return handle_of(up::Device(all[static_cast<std::size_t>(number)].id));
  });
}

upsweep_status upsweep_device_describe(upsweep_device* device, upsweep_device_info* info) {
  return guarded(__func__, [&] {
    const up::Device described = device_of(device);
    const up::DeviceInfo& facts = described.info();
    required(info, "info") = {.id = facts.id.c_str(),
                              .name = facts.name.c_str(),
                              .memory = facts.memory,
                              .backend = up::c::backend_of(up::detail::vendor_of(described)),
                              .exact = facts.exact,
                              .has_double = facts.has_double,
                              .is_gpu = facts.is_gpu};
  });
}

upsweep_status upsweep_queue_create(upsweep_device* device, upsweep_queue** queue) {
  return create(__func__, queue, [&] { return new upsweep_queue{up::Queue(device_of(device))}; });
}

upsweep_status upsweep_queue_device(const upsweep_queue* queue, upsweep_device** device) {
  return create(__func__, device, [&] { return handle_of(required(queue, "the queue").device()); });
}

upsweep_status upsweep_finish(upsweep_queue* queue) {
  return guarded(__func__, [&] { required(queue, "the queue").finish(); });
}

void upsweep_queue_destroy(upsweep_queue* queue) { delete queue; }
