// Launches of an empty kernel: the least that any call can cost the host.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <stdexcept>
#include <vector>

#include "suite.hpp"
#include "suites/cuda_handles.cuh"

namespace bench {

static __global__ void empty_kernel() {}

/// Through the runtime, and straight through the driver. The program does not link the driver, so that it starts
/// without one.
inline std::vector<Contender> empty_launches(cudaStream_t stream) {
  const auto by_runtime = [stream] {
    empty_kernel<<<1, 1, 0, stream>>>();
    check(cudaPeekAtLastError());
  };

  cudaFunction_t function = nullptr;
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(&empty_kernel)));
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion("cuLaunchKernel", &address, 12000, cudaEnableLegacyStream));
  if (address == nullptr) throw std::runtime_error("the CUDA driver has no cuLaunchKernel");
  const auto by_driver = [=, launch = reinterpret_cast<decltype(&cuLaunchKernel)>(address)] {
    if (launch(function, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr) != CUDA_SUCCESS) {
      throw std::runtime_error("the CUDA driver refused to launch an empty kernel");
    }
  };
  return {{"empty-runtime-launch", Role::launch, by_runtime}, {"empty-driver-launch", Role::launch, by_driver}};
}

}  // namespace bench
