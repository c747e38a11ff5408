#pragma once

#include <upsweep/device.hpp>
#include <vector>

#include "opencl/api.hpp"

namespace upsweep::opencl {

struct Found {
  Hardware hardware;
  DeviceInfo info;
};

/// The usable devices of every platform, GPUs first. If there is none, throws `no_device` and says what was passed
/// over.
std::vector<Found> discover();

}  // namespace upsweep::opencl
