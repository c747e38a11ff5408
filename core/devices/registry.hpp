#pragma once

#include <cstddef>
#include <upsweep/detail/native.hpp>
#include <upsweep/device.hpp>

namespace upsweep::detail {

/// The device on which a stream or queue of the user's runs. Each OpenCL context makes a device of its own.
DeviceState& device_of(Vendor vendor, void* queue);

/// GPU number `turn`, counting round, of the backend that UPSWEEP_BACKEND chooses. If that has none, its choice.
Device device_in_turn(std::size_t turn);

}  // namespace upsweep::detail
