// What the manual's examples use without declaring it. They are compiled, but never linked.
#pragma once

#include <cstddef>
#include <cstdio>
#include <optional>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

extern up::Queue q;
extern up::Buffer<float> x, y, totals, maxima;
extern up::Buffer<int> counts, indices, keys, offsets;
extern up::Buffer<long> sizes;
extern std::vector<float> samples, front, back;
extern float gain, decay;
extern float* device_floats;
extern std::size_t n, length, height, width;

std::optional<up::Buffer<float>> next_chunk();
UPSWEEP_KERNEL void kernel(float* items, std::size_t count);

#ifdef __CUDACC__
extern cudaStream_t stream;
extern cudaGraph_t graph;
extern unsigned blocks, threads;

__global__ void produce(float* items, std::size_t count);
__global__ void consume(float* items, std::size_t count);
#endif
