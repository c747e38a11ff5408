#pragma once

#include <memory>

#include "opencl/api.hpp"
#include "runtime/backend.hpp"

namespace upsweep::opencl {

std::unique_ptr<backend::Device> open_device(Hardware hardware, backend::Host& host);

}  // namespace upsweep::opencl
