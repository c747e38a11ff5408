// upsweep-bench-allocate: allocates a buffer, maps into it and drops it, beside the same with cudaMallocAsync.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <upsweep/cuda.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "median.hpp"
#include "suites/cuda_handles.cuh"

namespace up = upsweep;
using bench::check;
using bench::median;

namespace {

constexpr int kRounds = 21;
constexpr int kCalls = 500;
constexpr unsigned kThreads = 256;

__global__ void scale(const float4* in, float4* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 v = in[i];
  out[i] = {2 * v.x + 1, 2 * v.y + 1, 2 * v.z + 1, 2 * v.w + 1};
}

/// Microseconds a call, by the host's clock, until the last has ended.
double time(const std::function<void()>& call, const std::function<void()>& wait, bool waits_for_each) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kCalls; ++i) {
    call();
    if (waits_for_each) wait();
  }
  wait();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / kCalls;
}

void compare(const up::Queue& q, cudaStream_t stream, std::size_t bytes, bool waits_for_each) {
  const auto x = q.upload(std::vector<float>(bytes / sizeof(float), 1.5F));
  const auto* const in = reinterpret_cast<const float4*>(up::cuda::native(x));
  const std::size_t vectors = bytes / sizeof(float4);
  const auto ours = [&] { up::map(q, x, q.allocate<float>(x.size()), [](auto v) { return 2 * v + 1; }); };
  const auto theirs = [&] {
    float4* out = nullptr;
    check(cudaMallocAsync(&out, bytes, stream));
    scale<<<static_cast<unsigned>((vectors + kThreads - 1) / kThreads), kThreads, 0, stream>>>(in, out, vectors);
    check(cudaFreeAsync(out, stream));
  };

  std::vector<double> our_times;
  std::vector<double> their_times;
  for (int round = 0; round < kRounds; ++round) {
    our_times.push_back(time(ours, [&] { q.finish(); }, waits_for_each));
    their_times.push_back(time(theirs, [&] { check(cudaStreamSynchronize(stream)); }, waits_for_each));
  }
  std::printf("%12zu%8s%12.2f%18.2f%8.2f\n", bytes, waits_for_each ? "each" : "last", median(our_times),
              median(their_times), median(our_times) / median(their_times));
}

}  // namespace

int main() try {
  const up::Queue q{up::Device("cuda")};
  const bench::Stream stream = bench::create_stream();
  // By default the driver's pool frees its memory at every wait, which would flatter Upsweep.
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep = UINT64_MAX;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));

  std::printf("%s, microseconds a call\n\n%12s%8s%12s%18s%8s\n", q.device().name().c_str(), "bytes", "wait", "upsweep",
              "cudaMallocAsync", "ratio");
  for (const bool waits_for_each : {false, true}) {
    for (const std::size_t bytes : {4U << 10, 100'000U, 1U << 20, 16U << 20, 256U << 20})
      compare(q, stream.get(), bytes, waits_for_each);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-bench-allocate: %s\n", error.what());
  return 1;
}
