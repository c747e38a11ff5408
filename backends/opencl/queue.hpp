#pragma once

#include <memory>

#include "gpu/device.hpp"
#include "opencl/api.hpp"

namespace upsweep::opencl {

std::unique_ptr<backend::Queue> open_queue(gpu::Device& device, Hardware hardware, OwnedQueue queue);

}  // namespace upsweep::opencl
