#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "opencl/api.hpp"

namespace upsweep::opencl {

/// In the user's context, or in a new one if that is null.
std::unique_ptr<backend::Device> open_device(Hardware hardware, cl_context lent, backend::Host& host);

}  // namespace upsweep::opencl
