#include "gpu/nvidia.hpp"

#include <fmt/core.h>

#include "backend/unusable_gpu.hpp"
#include "gpu/source.hpp"

namespace upsweep::gpu {

void check_nvidia_capability(int capability) {
  if (capability >= kOldestNvidia) return;
  throw backend::UnusableGpu(
      fmt::format("the GPU's compute capability is {}.{}, which is below 7.0; use the opencl backend for it",
                  capability / 10, capability % 10));
}

Target nvidia_target(std::size_t multiprocessors, std::size_t shared_bytes, bool overlaps_launches) {
  Target target;
  target.limits = {.lanes = 32,
                   .blocks_cooperate = true,
                   .multiprocessors = multiprocessors,
                   .threads_per_block = 1024,
                   .shared_bytes_per_block = shared_bytes};
  target.tuning.scan_items = 128;
  target.tuning.courier = 1;
  target.tuning.specialise = shared_bytes < 200 << 10 ? 0 : 1;
  // A block can have nearly all of a multiprocessor's shared memory. Two blocks of a scan should fit in it.
  if (shared_bytes < 200 << 10) target.tuning.scan_threads = shared_bytes < 99 << 10 ? 64 : 128;
  target.prelude = fmt::format(
      "#define OVERLAPS_LAUNCHES {:d}\n"
      "#define KERNEL(threads, blocks) extern \"C\" __global__ void __launch_bounds__(threads, blocks)\n{}{}",
      overlaps_launches, kernel_file("cuda_like.h"), kernel_file("ptx.h"));
  return target;
}

std::vector<std::string> nvrtc_options(std::string_view form, int capability) {
  return {fmt::format("--gpu-architecture={}_{}", form, capability),
          "--fmad=false",
          "--ftz=false",
          "--prec-div=true",
          "--prec-sqrt=true",
          "--disable-warnings"};
}

}  // namespace upsweep::gpu
