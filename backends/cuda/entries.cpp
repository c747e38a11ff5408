#include "cuda/entries.hpp"

#include <fmt/core.h>

#include <upsweep/error.hpp>

#include "backend/unusable_gpu.hpp"

namespace upsweep::cuda {

const DriverBasics& driver_basics() try {
  static const DriverBasics kBasics{gpu::Library("libcuda.so.1")};
  return kBasics;
} catch (const Error& error) {
  throw Error(Errc::no_device, fmt::format("NVIDIA's driver is missing or unusable ({}); install it", error.what()));
}

const Driver& driver() {
  static const Driver kDriver = [&basics = driver_basics()] {
    try {
      return Driver{basics};
    } catch (const Error& error) {
      throw backend::UnusableGpu(fmt::format("{}; install NVIDIA's driver for CUDA 12.0 or later", error.what()));
    }
  }();
  return kDriver;
}

}  // namespace upsweep::cuda
