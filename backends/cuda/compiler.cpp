#include "cuda/compiler.hpp"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <upsweep/error.hpp>

#include "gpu/compilation.hpp"
#include "gpu/nvidia.hpp"

namespace upsweep::cuda {
namespace {

struct Nvrtc {
  using Program = nvrtcProgram;
  static constexpr auto kName = "NVRTC";
  static constexpr auto kSuccess = NVRTC_SUCCESS;
  static constexpr auto kOutOfMemory = NVRTC_ERROR_OUT_OF_MEMORY;
  static constexpr auto kExplain = &nvrtcGetErrorString;
  static constexpr auto kVersion = &nvrtcVersion;
  static constexpr auto kCreate = &nvrtcCreateProgram;
  static constexpr auto kDestroy = &nvrtcDestroyProgram;
  static constexpr auto kCompile = &nvrtcCompileProgram;
  static constexpr auto kLogSize = &nvrtcGetProgramLogSize;
  static constexpr auto kLog = &nvrtcGetProgramLog;
};

using Compilation = gpu::Compilation<Nvrtc>;

}  // namespace

Compiler::Compiler(int capability) {
  int count = 0;
  Compilation::check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  Compilation::check(nvrtcGetSupportedArchs(known.data()));
  const auto newer = std::ranges::upper_bound(known, capability);
  if (newer == known.begin()) {
    throw Error(Errc::no_device,
                fmt::format("this NVRTC compiles for compute capability {} and up, and the GPU has {}; "
                            "build with an older CUDA toolkit",
                            known.front(), capability));
  }
  const int nearest = *(newer - 1);
  makes_cubin_ = nearest == capability;
  options_ = gpu::nvrtc_options(makes_cubin_ ? "sm" : "compute", nearest);
}

void Compiler::check_driver(int version) {
  int major = 0;
  int minor = 0;
  Compilation::check(nvrtcVersion(&major, &minor));
  if (version / 1000 >= major) return;
  throw Error(Errc::no_device, fmt::format("the driver is for CUDA {}.{}, and cannot load what NVRTC {}.{} compiles; "
                                           "update the driver, or build with an older CUDA toolkit",
                                           version / 1000, version % 1000 / 10, major, minor));
}

std::string Compiler::identity() const { return Compilation::identity(options_); }

std::string Compiler::compile(const std::string& source) const {
  Compilation compilation(source);
  compilation.run(options_);
  return makes_cubin_ ? compilation.fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN)
                      : compilation.fetch(nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace upsweep::cuda
