#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <vector>

#include "suite.hpp"

namespace bench {

/// The peer for a grouping of fewer than 2^31 items, if it has one.
std::vector<Contender> cub_grouping(const Task& task, const std::byte* in, std::byte* out, cudaStream_t stream);

}  // namespace bench
