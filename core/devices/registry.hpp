#pragma once

#include <upsweep/detail/native.hpp>

namespace upsweep::detail {

/// The device on which a stream or queue of the user's runs. Each OpenCL context makes a device of its own.
DeviceState& device_of(Vendor vendor, void* queue);

}  // namespace upsweep::detail
