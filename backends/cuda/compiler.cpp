#include "cuda/compiler.hpp"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <upsweep/error.hpp>

#include "gpu/device.hpp"

namespace upsweep::cuda {
namespace {

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw gpu::compile_error("NVRTC", nvrtcGetErrorString(status));
}

template <class GetSize, class Get>
std::string fetch(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string text(size, '\0');
  check(get(program, text.data()));
  return text;
}

}  // namespace

Compiler::Compiler(int capability) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check(nvrtcGetSupportedArchs(known.data()));
  const auto newer = std::ranges::upper_bound(known, capability);
  if (newer == known.begin()) {
    throw Error(Errc::no_device,
                fmt::format("this NVRTC compiles for compute capability {} and up, and the GPU has {}; "
                            "build with an older CUDA toolkit",
                            known.front(), capability));
  }
  const int nearest = *(newer - 1);
  makes_cubin_ = nearest == capability;
  options_ = {fmt::format("--gpu-architecture={}_{}", makes_cubin_ ? "sm" : "compute", nearest),
              "--fmad=false",
              "--ftz=false",
              "--prec-div=true",
              "--prec-sqrt=true",
              "--disable-warnings"};
}

std::string Compiler::identity() const {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  std::string text = fmt::format("NVRTC {}.{}", major, minor);
  for (const std::string& option : options_) text += " " + option;
  return text;
}

std::string Compiler::compile(const std::string& source) const {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "upsweep", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, &nvrtcDestroyProgram);

  std::vector<const char*> options(options_.size());
  std::ranges::transform(options_, options.begin(), &std::string::c_str);
  const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  if (status != NVRTC_SUCCESS) {
    throw gpu::compile_error("NVRTC", fmt::format("{}\n{}", nvrtcGetErrorString(status),
                                                  fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)));
  }
  return makes_cubin_ ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN) : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace upsweep::cuda
