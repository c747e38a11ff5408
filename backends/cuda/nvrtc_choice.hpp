// Which of a machine's NVRTCs serves a GPU and its driver.
#pragma once

#include <string>

#include "cuda/nvrtc.hpp"

namespace upsweep::cuda {

/// Such as "12.8" for 12080, which is how the driver writes a version of CUDA.
std::string dotted(int version);

struct NvrtcChoice {
  Nvrtc nvrtc;
  int version;
  int architecture;  ///< The GPU's compute capability or, if this NVRTC does not know that, the nearest below.

  /// Its version and its file.
  [[nodiscard]] std::string name() const;
};

/// The first that knows the GPU or, failing that, the first whose PTX the driver can compile for it. Throws
/// backend::UnusableGpu with what is wrong with each.
NvrtcChoice choose_nvrtc(int capability, int driver_version);

}  // namespace upsweep::cuda
