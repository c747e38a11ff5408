// The calls of CUB for segments. It has none for columns, and only a reduce by offsets.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdint>
#include <cub/device/device_segmented_reduce.cuh>
#include <memory>
#include <vector>

#include "suites/cub_peers.cuh"

namespace bench {

/// An index over a length of at least 2, by a multiply, so that no division holds the scan back. The reciprocal is
/// rounded up to 64 bits, which is exact for every 32-bit index.
struct RowOf {
  std::uint64_t reciprocal;

  explicit RowOf(std::size_t length) : reciprocal(UINT64_MAX / length + 1) {}

  __host__ __device__ std::uint32_t operator()(std::uint32_t index) const {
    const std::uint64_t low = (reciprocal & UINT32_MAX) * index;
    return static_cast<std::uint32_t>(((reciprocal >> 32U) * index + (low >> 32U)) >> 32U);
  }
};

inline std::vector<Contender> cub_rows(const Task& task, const float* in, float* out, cudaStream_t stream) {
  if (task.primitive() == Primitive::inclusive_scan) {
    const auto keys = thrust::make_transform_iterator(thrust::counting_iterator<std::uint32_t>(0), RowOf(task.width));
    return {with_scratch("cub-by-key", [=, count = static_cast<int>(task.count)](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys, in, out, count, cuda::std::equal_to<>{}, stream);
    })};
  }
#if CUB_VERSION >= 300200
  if (task.primitive() == Primitive::reduce) {
    const auto rows = static_cast<std::int64_t>(task.segments());
    const auto length = static_cast<int>(task.width);
    return {with_scratch("cub-fixed-size", [=](void* scratch, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in, out, rows, length, stream);
    })};
  }
#endif
  return {};
}

inline std::vector<Contender> cub_by_offsets(const Task& task, const float* in, float* out, cudaStream_t stream) {
  // CUB launches a block for each segment, so more would take seconds to time.
  constexpr std::size_t kMostSegments = std::size_t{1} << 26;
  if (task.primitive() != Primitive::reduce || task.segments() > kMostSegments) return {};
  const auto offsets = upload<std::uint32_t>(task.offsets<std::uint32_t>(), stream);
  const auto segments = static_cast<std::int64_t>(task.segments());
  return {with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in, out, segments, offsets.get(), offsets.get() + 1, stream);
  })};
}

inline Contender cub_by_key(const Task& task, const float* in, float* out, cudaStream_t stream) {
  const std::shared_ptr<const std::int32_t> keys = upload(task.ragged.keys, stream);
  const auto count = static_cast<int>(task.count);
  if (!task.writes_keys()) {
    return with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys.get(), in, out, count, cuda::std::equal_to<>{},
                                                stream);
    });
  }
  const auto run_keys = upload<std::int32_t>(std::vector<std::int32_t>(task.segments(), -1), stream);
  const auto runs = upload<int>(std::vector{0}, stream);
  Contender peer = with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.get(), run_keys.get(), in, out, runs.get(),
                                          cuda::std::plus<>{}, count, stream);
  });
  peer.run_keys = [=] {
    return download(run_keys.get(), static_cast<std::size_t>(download(runs.get(), 1, stream).front()), stream);
  };
  return peer;
}

inline std::vector<Contender> cub_segments(const Task& task, const float* in, float* out, cudaStream_t stream) {
  if (task.cut == Cut::rows) return cub_rows(task, in, out, stream);
  if (task.cut == Cut::offsets) return cub_by_offsets(task, in, out, stream);
  if (task.cut == Cut::keys) return {cub_by_key(task, in, out, stream)};
  return {};
}

}  // namespace bench
