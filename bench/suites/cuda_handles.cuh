// Owners for the handles of the CUDA runtime, and copies to and from its memory.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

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

template <class T>
std::shared_ptr<T> upload(std::span<const T> items, cudaStream_t stream) {
  const DeviceMemory memory = allocate(items.size_bytes());
  check(cudaMemcpyAsync(memory.get(), items.data(), items.size_bytes(), cudaMemcpyHostToDevice, stream));
  check(cudaStreamSynchronize(stream));
  return std::reinterpret_pointer_cast<T>(memory);
}

template <class T>
std::vector<T> download(const T* memory, std::size_t count, cudaStream_t stream) {
  std::vector<T> items(count);
  check(cudaMemcpyAsync(items.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  return items;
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
