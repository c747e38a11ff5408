#include <cstdio>
#include <limits>
#include <string_view>
#include <variant>

#include "suites/cub_algorithms.cuh"
#include "suites/cub_grouping.cuh"
#include "suites/cub_ordering.cuh"
#include "suites/cub_peers.cuh"
#include "suites/cub_segments.cuh"
#include "suites/cuda_handles.cuh"
#include "suites/cuda_launches.cuh"
#include "suites/suites.hpp"

namespace bench {
namespace {

/// Whether this file was compiled for the current device.
bool has_kernels() {
  cudaFuncAttributes attributes;
  if (cudaFuncGetAttributes(&attributes, empty_kernel) == cudaSuccess) return true;
  std::fprintf(stderr, "upsweep-bench: CUB is left out (%s): configure with -DCMAKE_CUDA_ARCHITECTURES=native\n",
               cudaGetErrorString(cudaGetLastError()));
  return false;
}

class CubSuite final : public Suite {
 public:
  /// The device must be current.
  CubSuite(int ordinal, std::size_t bytes) : ordinal_(ordinal), in_(allocate(bytes)), out_(allocate(bytes)) {}

  void select() override { check(cudaSetDevice(ordinal_)); }

  /// Upsweep's transfers gain too, as it shares the context. If the driver refuses, they are only slower.
  void pin(std::span<std::byte> memory) override {
    if (cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterPortable) == cudaSuccess) {
      pinned_.emplace_back(memory.data(), cudaHostUnregister);
    } else {
      cudaGetLastError();
    }
  }

  void load(const Task& /*task*/, std::span<const std::byte> input) override {
    check(cudaMemcpyAsync(in_.get(), input.data(), input.size(), cudaMemcpyHostToDevice, stream_.get()));
    check(cudaStreamSynchronize(stream_.get()));
  }

  std::vector<Contender> contenders(const Task& task) override {
    std::vector<Contender> contenders;
    if (has_kernels_ && task.count <= std::numeric_limits<int>::max()) contenders = peers(task);
    const auto copy = [this, bytes = task.input_bytes()] {
      check(cudaMemcpyAsync(out_.get(), in_.get(), bytes, cudaMemcpyDeviceToDevice, stream_.get()));
    };
    contenders.push_back({"cudaMemcpyAsync", Role::copy, copy});
    if (has_kernels_ && task.clock == Clock::host) {
      for (const Contender& launch : empty_launches(stream_.get())) contenders.push_back(launch);
    }
    return contenders;
  }

  double time(const std::function<void()>& calls) override {
    check(cudaEventRecord(start_.get(), stream_.get()));
    calls();
    check(cudaEventRecord(stop_.get(), stream_.get()));
    check(cudaStreamSynchronize(stream_.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return milliseconds * 1e-3;
  }

  void collect(const std::function<void()>& call, std::size_t first, std::span<std::byte> result) override {
    check(cudaMemsetAsync(out_.get() + first, 0xff, result.size(), stream_.get()));
    call();
    check(cudaMemcpyAsync(result.data(), out_.get() + first, result.size(), cudaMemcpyDeviceToHost, stream_.get()));
    check(cudaStreamSynchronize(stream_.get()));
  }

 private:
  std::vector<Contender> peers(const Task& task) const {
    if (task.is_ordering()) return cub_ordering(task, in_.get(), out_.get(), stream_.get());
    if (task.is_grouping()) return cub_grouping(task, in_.get(), out_.get(), stream_.get());
    const auto* const in = reinterpret_cast<const float*>(in_.get());
    auto* const out = reinterpret_cast<float*>(out_.get());
    if (task.has_algorithm()) return {cub_algorithm(task, in, out, stream_.get())};
    if (task.cut != Cut::none) return cub_segments(task, in, out, stream_.get());
    return std::visit([&](auto work) { return this->plain_peers(work, task); }, task.work);
  }

  template <class W>
  std::vector<Contender> plain_peers(W /*work*/, const Task& task) const {
    using T = typename W::Item;
    const T* const in = reinterpret_cast<const T*>(in_.get()) + task.in_offset;
    T* const out = reinterpret_cast<T*>(out_.get()) + task.out_offset;
    const auto count = static_cast<int>(task.count);
    if constexpr (W::kPrimitive == Primitive::map) {
      return {cub_transform(in, out, count, TwicePlusOne<(W::kFused ? 2 : 1)>{}, stream_.get())};
    } else if constexpr (W::kPrimitive == Primitive::reduce) {
      return cub_reduce<W>(in, out, count, stream_.get());
    } else {
      return cub_scan<W>(in, out, count, stream_.get());
    }
  }

  int ordinal_;
  std::vector<std::shared_ptr<std::byte>> pinned_;
  DeviceMemory in_;
  DeviceMemory out_;
  Stream stream_ = create_stream();
  Event start_ = create_event();
  Event stop_ = create_event();
  bool has_kernels_ = has_kernels();
};

}  // namespace

std::unique_ptr<Suite> make_cub_suite(int ordinal, std::size_t bytes) {
  check(cudaSetDevice(ordinal));
  return std::make_unique<CubSuite>(ordinal, bytes);
}

std::optional<int> find_nvidia_gpu(const std::string& id, const std::string& name) {
  constexpr std::string_view kCuda = "cuda:";
  if (id.starts_with(kCuda)) return std::stoi(id.substr(kCuda.size()));

  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return std::nullopt;  // no driver
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties;
    check(cudaGetDeviceProperties(&properties, ordinal));
    if (name.starts_with(properties.name)) return ordinal;
  }
  return std::nullopt;
}

std::string describe_cub() {
  std::string text = "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
                     std::to_string(CUB_SUBMINOR_VERSION);
#ifndef BENCH_CUB_SELECTS
  text += " (top_k and lower_bound have no peer before 3.6";
#ifndef BENCH_CUB_REPRODUCIBLE
  text += ", and its reproducible and fixed-size reduces need 3.2";
#endif
  text += ": see UPSWEEP_BENCH_CCCL)";
#endif
  return text;
}

}  // namespace bench
