// The calls to CUDA's driver that HIP's NVIDIA platform needs too.
#pragma once

#include <cuda.h>

#include <string>

#include "gpu/whereabouts.hpp"

namespace upsweep::cuda {

std::string explain(CUresult status);

/// Throws unless the status is success. `action` says what was being done.
void check(CUresult status, const char* action);

/// These two throw `invalid_argument` for what belongs to any context but a device's primary one.
int ordinal_of(CUstream stream);
gpu::Whereabouts find_memory(void* address);

}  // namespace upsweep::cuda
