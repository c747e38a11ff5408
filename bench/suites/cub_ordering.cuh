#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cub/version.cuh>
#include <vector>

#include "suite.hpp"

#if CUB_VERSION >= 300600
#define BENCH_CUB_SELECTS 1
#endif

namespace bench {

/// The peer from CUB or Thrust for an ordering of fewer than 2^31 keys, if this version has one for the device.
std::vector<Contender> cub_ordering(const Task& task, const std::byte* in, std::byte* out, cudaStream_t stream);

}  // namespace bench
