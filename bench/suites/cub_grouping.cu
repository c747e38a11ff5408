// CUB's histogram, and for sums into bins, which it lacks, the kernel that one would write.

#include "suites/cub_grouping.cuh"

#include <cstdint>
#include <cub/device/device_histogram.cuh>

#include "suites/cub_scratch.cuh"
#include "suites/cuda_handles.cuh"

namespace bench {
namespace {

Contender histogram(const Task& task, std::uint32_t* counts, cudaStream_t stream) {
  const auto indices = upload(task.grouping.indices, stream);
  const auto bins = static_cast<int>(task.grouping.bins);
  const auto count = static_cast<int>(task.count);
  return with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, indices.get(), counts, bins + 1, 0, bins, count, stream);
  });
}

template <class T>
__global__ void add_into_bins(const T* in, const std::int32_t* indices, T* sums, unsigned count, unsigned width) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&sums[static_cast<unsigned>(indices[i / width]) * width + i % width], in[i]);
}

/// Its sums of floats vary from run to run.
template <class T>
Contender atomic_sum(const Task& task, const T* in, T* sums, cudaStream_t stream) {
  constexpr unsigned kThreads = 256;
  const auto indices = upload(task.grouping.indices, stream);
  const auto count = static_cast<unsigned>(task.count);
  const auto width = static_cast<unsigned>(task.items_per_index());
  const std::size_t bytes = task.output_bytes();
  const auto call = [=] {
    check(cudaMemsetAsync(sums, 0, bytes, stream));
    add_into_bins<<<(count + kThreads - 1) / kThreads, kThreads, 0, stream>>>(in, indices.get(), sums, count, width);
    check(cudaGetLastError());
  };
  return {"atomicAdd", Role::peer, call};
}

}  // namespace

std::vector<Contender> cub_grouping(const Task& task, const std::byte* in, std::byte* out, cudaStream_t stream) {
  if (task.grouping.fold == Fold::count) return {histogram(task, reinterpret_cast<std::uint32_t*>(out), stream)};
  if (!task.adds_into_bins()) return {};
  return {task.visit_grouped_item(
      [&]<class T>(T) { return atomic_sum(task, reinterpret_cast<const T*>(in), reinterpret_cast<T*>(out), stream); })};
}

}  // namespace bench
