#pragma once

#include "gpu/target.hpp"
#include "opencl/api.hpp"

namespace upsweep::opencl {

/// Whether this is NVIDIA's own driver, on a GPU for which kernels/ptx.h is written.
bool takes_ptx(Hardware hardware);

/// The device's limits, and the tuning and prelude for its kind.
gpu::Target target_for(Hardware hardware);

}  // namespace upsweep::opencl
