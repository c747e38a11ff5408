// One release of NVRTC. A process may hold several.
#pragma once

#include <nvrtc.h>

#include "gpu/library.hpp"

namespace upsweep::cuda {

struct Nvrtc {
  using Program = nvrtcProgram;
  static constexpr auto kName = "NVRTC";
  static constexpr auto kSuccess = NVRTC_SUCCESS;
  static constexpr auto kOutOfMemory = NVRTC_ERROR_OUT_OF_MEMORY;

  gpu::Library library;

  decltype(&nvrtcGetErrorString) explain = library.find("nvrtcGetErrorString");
  decltype(&nvrtcVersion) version = library.find("nvrtcVersion");
  decltype(&nvrtcGetNumSupportedArchs) count_architectures = library.find("nvrtcGetNumSupportedArchs");
  decltype(&nvrtcGetSupportedArchs) architectures = library.find("nvrtcGetSupportedArchs");
  decltype(&nvrtcCreateProgram) create = library.find("nvrtcCreateProgram");
  decltype(&nvrtcDestroyProgram) destroy = library.find("nvrtcDestroyProgram");
  decltype(&nvrtcCompileProgram) compile = library.find("nvrtcCompileProgram");
  decltype(&nvrtcGetProgramLogSize) log_size = library.find("nvrtcGetProgramLogSize");
  decltype(&nvrtcGetProgramLog) log = library.find("nvrtcGetProgramLog");
  decltype(&nvrtcGetCUBINSize) cubin_size = library.find("nvrtcGetCUBINSize");
  decltype(&nvrtcGetCUBIN) cubin = library.find("nvrtcGetCUBIN");
  decltype(&nvrtcGetPTXSize) ptx_size = library.find("nvrtcGetPTXSize");
  decltype(&nvrtcGetPTX) ptx = library.find("nvrtcGetPTX");
};

}  // namespace upsweep::cuda
