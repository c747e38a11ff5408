// NVIDIA's GPUs, whichever API reaches them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/target.hpp"

namespace upsweep::gpu {

/// The oldest compute capability whose memory model the kernels rely on.
inline constexpr int kOldestNvidia = 70;
/// The oldest driver and NVRTC that serve, as the driver writes a version.
inline constexpr int kOldestCuda = 12000;

/// Throws backend::UnusableGpu for a GPU older than kOldestNvidia.
void check_nvidia_capability(int capability);

/// The target for a CUDA compiler. `shared_bytes` is the most that a block can ask for.
Target nvidia_target(std::size_t multiprocessors, std::size_t shared_bytes, bool overlaps_launches);

/// NVRTC's options for exact arithmetic. `form` is "sm" for a cubin, or "compute" for PTX.
std::vector<std::string> nvrtc_options(std::string_view form, int capability);

}  // namespace upsweep::gpu
