#include "hip/amd.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <string>
#include <upsweep/error.hpp>
#include <vector>

#include "gpu/source.hpp"

namespace upsweep::hip {
namespace {

/// Where hipRTC found the library that compiles for it. Its name and folder differ between releases.
std::string loaded_comgr() {
  Compiler::load();
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        if (std::string_view(library->dlpi_name).find("libamd_comgr") == std::string_view::npos) return 0;
        *static_cast<std::string*>(found) = library->dlpi_name;
        return 1;
      },
      &path);
  return path;
}

/// Such as "gfx90a". hipRTC has no call for this, so its library is asked. Empty if that cannot be done.
std::vector<std::string> known_processors() {
  const std::string path = loaded_comgr();
  if (path.empty()) return {};
  const std::unique_ptr<void, int (*)(void*)> comgr(dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), &dlclose);
  if (!comgr) return {};
  const auto get_count = reinterpret_cast<int (*)(std::size_t*)>(dlsym(comgr.get(), "amd_comgr_get_isa_count"));
  const auto get_name =
      reinterpret_cast<int (*)(std::size_t, const char**)>(dlsym(comgr.get(), "amd_comgr_get_isa_name"));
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

gpu::Target amd_target(std::size_t lanes, std::size_t multiprocessors, std::size_t shared_bytes) {
  gpu::Target target;
  target.limits = {.lanes = lanes,
                   .blocks_cooperate = true,
                   .multiprocessors = multiprocessors,
                   .threads_per_block = 1024,
                   .shared_bytes_per_block = shared_bytes};
  // One block can have all of a compute unit's shared memory, but then nothing runs while it waits at a barrier.
  gpu::Tuning& tuning = target.tuning;
  tuning.scan_threads = 256;
  tuning.scan_blocks = 2;
  tuning.stages = 3;
  const std::size_t share = shared_bytes / (tuning.scan_blocks * tuning.stages * tuning.scan_threads);
  tuning.scan_bytes = std::bit_floor(std::max<std::size_t>(share, 4));
  target.prelude = fmt::format("{}{}", gpu::kernel_file("cuda_like.h"), gpu::kernel_file("amdgcn.h"));
  return target;
}

Compiler amd_compiler(std::string_view architecture) {
  // hipRTC ends the process when it is given a processor that it does not know.
  const std::string_view processor = architecture.substr(0, architecture.find(':'));
  const std::vector<std::string> known = known_processors();
  if (!known.empty() && std::ranges::find(known, processor) == known.end()) {
    throw Error(Errc::no_device,
                fmt::format("this hipRTC cannot compile for the GPU's architecture, \"{}\"; install a newer ROCm, or "
                            "use the opencl backend",
                            processor));
  }
  return Compiler({fmt::format("--gpu-architecture={}", architecture), "-O3", "-ffp-contract=off",
                   "-fno-gpu-flush-denormals-to-zero", "-fhip-fp32-correctly-rounded-divide-sqrt",
                   "-fno-strict-aliasing", "-w"});
}

}  // namespace upsweep::hip
