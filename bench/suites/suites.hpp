// The suites. Each takes the size of its arrays in bytes, and exists only if the build found what it needs.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "suite.hpp"

namespace upsweep {
class Device;
}

namespace bench {

std::unique_ptr<Suite> make_upsweep_suite(const upsweep::Device& device);

/// TBB, the standard library, OpenMP loops, and a copy with streaming stores.
std::unique_ptr<Suite> make_cpu_suite(std::size_t bytes);

/// Boost.Compute and clEnqueueCopyBuffer, on the OpenCL device of this name.
std::unique_ptr<Suite> make_boost_compute_suite(const std::string& device_name, std::size_t bytes);

/// CUB and cudaMemcpyAsync.
std::unique_ptr<Suite> make_cub_suite(int ordinal, std::size_t bytes);

/// The CUDA ordinal of one of Upsweep's devices, of any backend, if it is an NVIDIA GPU.
std::optional<int> find_nvidia_gpu(const std::string& id, const std::string& name);

/// The version of CUB, and what it lacks.
std::string describe_cub();

}  // namespace bench
