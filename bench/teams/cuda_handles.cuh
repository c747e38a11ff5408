// Owners for the handles of the CUDA runtime.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace bench {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it, or CUB would report it again in the next case
  throw std::runtime_error(std::string("the CUDA runtime reports: ") + cudaGetErrorString(status));
}

using DeviceMemory = std::shared_ptr<std::byte>;
using Stream = std::shared_ptr<std::remove_pointer_t<cudaStream_t>>;
using Event = std::shared_ptr<std::remove_pointer_t<cudaEvent_t>>;

inline DeviceMemory allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {static_cast<std::byte*>(memory), cudaFree};
}

inline Stream create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

inline Event create_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

}  // namespace bench
