#pragma once

#include <string_view>
#include <upsweep/detail/native.hpp>

namespace upsweep::detail {

/// The backend's name.
std::string_view name_of(Vendor vendor);

/// The device on which a stream or queue of the user's runs. Each OpenCL context makes a device of its own.
DeviceState& device_of(Vendor vendor, void* queue);

}  // namespace upsweep::detail
