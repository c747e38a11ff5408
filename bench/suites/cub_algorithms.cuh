// The calls of CUB for the tasks that have an algorithm.
#pragma once

#include <cuda_fp16.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cstddef>
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/std/tuple>
#include <vector>

#include "polynomial.hpp"
#include "suites/cub_peers.cuh"

namespace bench {

struct Exp {
  __host__ __device__ float operator()(float x) const { return expf(x); }
};

struct IsPositive {
  __host__ __device__ bool operator()(float x) const { return x > 0; }
};

struct Product {
  template <class Pair>
  __host__ __device__ float operator()(const Pair& pair) const {
    return cuda::std::get<0>(pair) * cuda::std::get<1>(pair);
  }
};

/// A scan of one array of In into one of Out. CUB adds in the type that `plus<Sum>` returns.
template <class In, class Out = In, class Sum = Out>
Contender cub_scan_of(const void* in, void* out, int count, cudaStream_t stream) {
  return cub_inclusive_scan("cub", static_cast<const In*>(in), static_cast<Out*>(out), cuda::std::plus<Sum>{}, count,
                            stream);
}

inline Contender cub_algorithm(const Task& task, const float* in, float* out, cudaStream_t stream) {
  const auto count = static_cast<int>(task.count);
  const auto map = [=](auto f) { return cub_transform(in, out, count, f, stream); };
  if (task.algorithm == Algorithm::exp) return map(Exp{});
  if (task.is_polynomial()) return visit_polynomial(task, map);
  if (task.algorithm == Algorithm::half) return cub_scan_of<__half, __half, float>(in, out, count, stream);
  if (task.algorithm == Algorithm::widen) return cub_scan_of<std::uint8_t, std::uint32_t>(in, out, count, stream);
  if (task.algorithm == Algorithm::float3) return cub_scan_of<Float3>(in, out, count, stream);
  if (task.algorithm == Algorithm::float4) return cub_scan_of<Float4>(in, out, count, stream);
  if (task.algorithm == Algorithm::float8) return cub_scan_of<Float8>(in, out, count, stream);
  if (task.algorithm == Algorithm::reverse) {
    return cub_inclusive_scan("cub", thrust::make_reverse_iterator(in + count),
                              thrust::make_reverse_iterator(out + count), cuda::std::plus<>{}, count, stream);
  }
  if (task.algorithm == Algorithm::dot) {
    const int half = count / 2;
    const auto products = thrust::make_transform_iterator(thrust::make_zip_iterator(in, in + half), Product{});
    return with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(scratch, bytes, products, out, half, stream);
    });
  }
  const auto returned = upload<std::int64_t>(std::vector<std::int64_t>{-1}, stream);
  Contender peer =
      with_scratch("cub", [=, selects = task.algorithm == Algorithm::copy_if](void* scratch, std::size_t& bytes) {
        if (selects) return cub::DeviceSelect::If(scratch, bytes, in, out, returned.get(), count, IsPositive{}, stream);
        return cub::DeviceReduce::ArgMax(scratch, bytes, in, out, returned.get(), std::int64_t{count}, stream);
      });
  peer.returned = [=] { return static_cast<std::size_t>(download(returned.get(), 1, stream).front()); };
  return peer;
}

}  // namespace bench
