// The kernel that module_test.cpp loads.

#include <upsweep/launch.hpp>

extern "C" __global__ void add_scaled(int* y, const int* x, int scale, std::size_t count) {
  for (const std::size_t i : upsweep::grid_stride(count)) y[i] += scale * (x == nullptr ? 1 : x[i]);
}
