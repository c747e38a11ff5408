#pragma once

#include <cstddef>
#include <memory>

#include "devices/device_state.hpp"
#include "fake_vendor.hpp"
#include "work.hpp"

namespace upsweep::test {

/// A device that has done nothing yet, and is closed afterwards so that whatever it leaks shows.
struct Rig {
  Rig(backend::Backend& backend, detail::Vendor vendor, std::size_t count)
      : device(backend.devices().front(), backend, {}, vendor), work(Device(device), count) {}
  explicit Rig(FakeVendor& vendor, std::size_t count = 64) : Rig(*vendor.backend, detail::Vendor::cuda, count) {}

  detail::DeviceState device;
  Work work;
};

}  // namespace upsweep::test
