#include "hip/amd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string>
#include <tuple>
#include <vector>

#include "backend/unusable_gpu.hpp"
#include "gpu/library.hpp"
#include "gpu/source.hpp"
#include "hip/entries.hpp"

namespace upsweep::hip {
namespace {

/// hipRTC loads the library that compiles for it when it makes its first program. Its name and folder differ between
/// releases.
std::optional<gpu::Library> load_comgr() {
  hiprtcProgram program{};
  if (const auto status = hiprtc().create(&program, "\n", "upsweep", 0, nullptr, nullptr); status != HIPRTC_SUCCESS) {
    throw backend::UnusableGpu(fmt::format("the hipRTC of {} cannot start: {}; install the rest of its release",
                                           hiprtc().library.path().string(), hiprtc().explain(status)));
  }
  std::ignore = hiprtc().destroy(&program);
  return gpu::Library::loaded("libamd_comgr");
}

/// Such as "gfx90a". hipRTC has no call for this, so its library is asked. Empty if that cannot be done.
std::vector<std::string> known_processors() {
  const auto comgr = load_comgr();
  if (!comgr) return {};
  int (*const get_count)(std::size_t*) = comgr->find_optional("amd_comgr_get_isa_count");
  int (*const get_name)(std::size_t, const char**) = comgr->find_optional("amd_comgr_get_isa_name");
  std::size_t count = 0;
  if (get_count == nullptr || get_name == nullptr || get_count(&count) != 0) return {};

  std::vector<std::string> processors;
  for (std::size_t index = 0; index < count; ++index) {
    const char* name = nullptr;
    if (get_name(index, &name) != 0) return {};
    const std::string_view isa = name;  // "amdgcn-amd-amdhsa--gfx90a"
    processors.emplace_back(isa.substr(isa.rfind("--") + 2));
  }
  return processors;
}

}  // namespace

// gfx125x has no pairs.
std::size_t units_in_multiprocessor(std::string_view architecture) {
  return architecture.starts_with("gfx1") && !architecture.starts_with("gfx125") ? 2 : 1;
}

gpu::Target amd_target(std::size_t lanes, std::size_t compute_units, std::size_t shared_bytes) {
  gpu::Target target;
  target.limits = {.lanes = lanes,
                   .blocks_cooperate = true,
                   .multiprocessors = compute_units,
                   .threads_per_block = 1024,
                   .shared_bytes_per_block = shared_bytes};
  // One block can have all of a compute unit's shared memory, but then nothing runs while it waits at a barrier.
  gpu::Tuning& tuning = target.tuning;
  tuning.scan_threads = 256;
  tuning.scan_blocks = 2;
  tuning.stages = 3;
  const std::size_t share = shared_bytes / (tuning.scan_blocks * tuning.stages * tuning.scan_threads);
  tuning.scan_bytes = std::bit_floor(std::max<std::size_t>(share, 4));
  tuning.panel_bytes = 64;
  tuning.panel_blocks = 3;
  tuning.panel_room = shared_bytes / 3;
  tuning.panel_columns = 32;
  tuning.bin_threads = 512;
  tuning.bin_blocks = 2;
  tuning.bin_parts = 1;  // neighbouring blocks may not share a cache
  tuning.add_room = tuning.bin_room = shared_bytes / 2;
  tuning.radix_threads = 8 * lanes;
  tuning.radix_blocks = 2;
  tuning.radix_bytes = (24 << 10) / tuning.radix_threads;
  target.prelude = fmt::format("{}{}", gpu::kernel_file("cuda_like.h"), gpu::kernel_file("amdgcn.h"));
  return target;
}

Compiler amd_compiler(std::string_view architecture) {
  // hipRTC ends the process when it is given a processor that it does not know.
  const std::string_view processor = architecture.substr(0, architecture.find(':'));
  const std::vector<std::string> known = known_processors();
  if (!known.empty() && std::ranges::find(known, processor) == known.end()) {
    throw backend::UnusableGpu(
        fmt::format("the hipRTC of {} cannot compile for the GPU's architecture, \"{}\"; install a newer "
                    "ROCm, or use the opencl backend",
                    hiprtc().library.path().string(), processor));
  }
  return Compiler({fmt::format("--gpu-architecture={}", architecture), "-O3", "-ffp-contract=off",
                   "-fno-gpu-flush-denormals-to-zero", "-fhip-fp32-correctly-rounded-divide-sqrt",
                   "-fno-strict-aliasing", "-w"});
}

}  // namespace upsweep::hip
