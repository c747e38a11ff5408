// Checked calls to HIP.
#pragma once

#include <cstddef>
#include <string>

#include "hip/runtime.hpp"

namespace upsweep::hip {

std::string explain(hipError_t status);

/// Throws unless the status is success. `action` says what was being done.
void check(hipError_t status, const char* action);

std::size_t attribute(int ordinal, hipDeviceAttribute_t which);

hipDevice_t device_of(int ordinal);

}  // namespace upsweep::hip
