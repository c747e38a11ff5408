// HIP's runtime API, on either platform.
#pragma once

#ifdef __HIP_PLATFORM_NVIDIA__
#include "hip/nvidia_compatibility.hpp"
#endif

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
