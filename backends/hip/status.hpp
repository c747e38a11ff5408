// Checked calls to HIP.
#pragma once

#include <cstddef>
#include <string>

#include "hip/runtime.hpp"

namespace upsweep::hip {

std::string explain(hipError_t status);

/// Throws unless the status is success. `action` says what was being done.
void check(hipError_t status, const char* action);

/// For a failure that the caller can recover from, and should not meet again when checking HIP calls of their own.
hipError_t forgotten(hipError_t status);

/// The runtime's version, such as 60342134 for 6.3.42134.
int release();

/// The null stream in place of hipStreamLegacy, which means the same. ROCm 5 lacks the latter, and later releases take
/// it for an address in some calls on events.
hipStream_t plain(hipStream_t stream);

std::size_t attribute(int ordinal, hipDeviceAttribute_t which);

hipDevice_t device_of(int ordinal);

}  // namespace upsweep::hip
