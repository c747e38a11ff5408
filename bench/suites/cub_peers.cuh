// The calls of CUB. Each takes a 32-bit count, with which CUB is at its fastest.
#pragma once

#include <thrust/iterator/transform_iterator.h>

#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_transform.cuh>
#include <cub/version.cuh>
#include <cuda/std/bit>
#include <cuda/std/functional>
#include <vector>

#include "suite.hpp"
#include "suites/cub_scratch.cuh"
#include "suites/cuda_handles.cuh"

#if CUB_VERSION >= 300200
#define BENCH_CUB_REPRODUCIBLE 1
#endif

namespace bench {

template <int Times>
struct TwicePlusOne {
  __host__ __device__ float operator()(float x) const {
    for (int i = 0; i < Times; ++i) x = 2 * x + 1;
    return x;
  }
};

struct Compose {
  __host__ __device__ Affine operator()(Affine first, Affine second) const {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }

  __host__ __device__ std::uint64_t operator()(std::uint64_t first, std::uint64_t second) const {
    using cuda::std::bit_cast;
    return bit_cast<std::uint64_t>((*this)(bit_cast<Affine>(first), bit_cast<Affine>(second)));
  }
};

#ifdef BENCH_CUB_REPRODUCIBLE
/// A memory resource that lends the same block to every call.
struct Lender {
  std::byte* memory;
  std::size_t size;

  void* allocate_sync(std::size_t bytes, std::size_t /*alignment*/ = 1) const {
    if (bytes > size) throw std::bad_alloc();
    return memory;
  }
  void* allocate(cuda::stream_ref, std::size_t bytes, std::size_t /*alignment*/ = 1) const {
    return allocate_sync(bytes);
  }
  void deallocate_sync(void*, std::size_t, std::size_t /*alignment*/ = 1) const noexcept {}
  void deallocate(cuda::stream_ref, void*, std::size_t, std::size_t /*alignment*/ = 1) const noexcept {}

  friend bool operator==(const Lender&, const Lender&) = default;
};

/// The sum with the same bits on every GPU. It takes no scratch memory but what it allocates from a resource.
template <class T>
Contender reproducible_sum(const T* in, T* out, int count, cudaStream_t stream) {
  constexpr std::size_t kScratchBytes = std::size_t{16} << 20;
  const auto call = [=, scratch = allocate(kScratchBytes)] {
    const cuda::std::execution::env environment{
        cuda::execution::require(cuda::execution::determinism::gpu_to_gpu), cuda::stream_ref(stream),
        cuda::std::execution::prop{cuda::mr::get_memory_resource, Lender{scratch.get(), kScratchBytes}}};
    check(cub::DeviceReduce::Sum(in, out, count, environment));
  };
  return {"cub-reproducible", Role::peer, call};
}
#endif

template <class F>
Contender cub_transform(const float* in, float* out, int count, F f, cudaStream_t stream) {
  return {"cub", Role::peer, [=] { check(cub::DeviceTransform::Transform(in, out, count, f, stream)); }};
}

template <class W, class T>
std::vector<Contender> cub_reduce(const T* in, T* out, int count, cudaStream_t stream) {
  if constexpr (W::kFused) {
    return {with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::TransformReduce(scratch, bytes, in, out, count, cuda::std::plus<>{}, TwicePlusOne<1>{},
                                                T{}, stream);
    })};
  } else {
    std::vector<Contender> peers = {with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(scratch, bytes, in, out, count, stream);
    })};
#ifdef BENCH_CUB_REPRODUCIBLE
    if constexpr (std::is_floating_point_v<T>) {
      // With 2^30 floats, CUB 3.2 gives a wrong sum in this mode.
      if (count <= 1 << 29) peers.push_back(reproducible_sum(in, out, count, stream));
    }
#endif
    return peers;
  }
}

template <class In, class Out, class Op>
Contender cub_inclusive_scan(const char* name, In in, Out out, Op op, int count, cudaStream_t stream) {
  return with_scratch(name, [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveScan(scratch, bytes, in, out, op, count, stream);
  });
}

template <class W, class T>
std::vector<Contender> cub_scan(const T* in, T* out, int count, cudaStream_t stream) {
  const auto inclusive = [=](const char* name, auto from, auto to, auto op) {
    return cub_inclusive_scan(name, from, to, op, count, stream);
  };
  if constexpr (W::kPrimitive == Primitive::exclusive_scan) {
    return {with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, count, stream);
    })};
  } else if constexpr (W::kFused) {
    return {inclusive("cub", thrust::make_transform_iterator(in, TwicePlusOne<1>{}), out, cuda::std::plus<>{})};
  } else if constexpr (W::kAffine) {
    // CUB has a faster look-back for built-in types, which a user can reach by passing each pair off as an integer.
    return {inclusive("cub", in, out, Compose{}), inclusive("cub-packed", reinterpret_cast<const std::uint64_t*>(in),
                                                            reinterpret_cast<std::uint64_t*>(out), Compose{})};
  } else if constexpr (sizeof(T) < sizeof(int)) {
    // InclusiveSum adds in `int`. The operator for T keeps the sums narrow, and selects another tuning.
    return {inclusive("cub", in, out, cuda::std::plus<>{}), inclusive("cub-narrow", in, out, cuda::std::plus<T>{})};
  } else {
    return {inclusive("cub", in, out, cuda::std::plus<>{})};  // what InclusiveSum does
  }
}

}  // namespace bench
