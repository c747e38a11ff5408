// What a running kernel knows of the threads of its launch, on a GPU and on the CPU.
#pragma once

#include <concepts>
#include <cstddef>
#include <upsweep/compiler.hpp>

#if UPSWEEP_DEVICE_COMPILER_HIP
#include <hip/hip_runtime.h>
#endif

namespace upsweep {
namespace detail {

struct ThreadPlace {
  std::size_t index;
  std::size_t count;
};

/// How many of the CPU's threads a launch can use.
UPSWEEP_EXPORT std::size_t host_thread_limit();

/// Calls `body(context)` `count` times, each with its own place, on the CPU's threads. If any call throws, those not
/// yet started are dropped, and one of the exceptions is passed on.
UPSWEEP_EXPORT void run_host_threads(std::size_t count, void (*body)(const void*), const void* context);

/// The place of the call of `body` that this thread is in. Outside any, it is 0 of 1.
UPSWEEP_EXPORT ThreadPlace host_thread_place();

UPSWEEP_HOST_DEVICE inline ThreadPlace thread_place() {
#if UPSWEEP_DEVICE_PASS
  const std::size_t block = (std::size_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned within = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  return {block * threads + within, std::size_t{gridDim.x} * gridDim.y * gridDim.z * threads};
#else
  return host_thread_place();
#endif
}

/// One thread's share of the indices below a count. A GPU's threads interleave, so that neighbours touch neighbouring
/// memory at once. The CPU's each take one run, so that they share no cache lines and their loops vectorise.
template <class I, bool Interleaves>
class Share {
 public:
  struct End {};

  class Cursor {
   public:
    UPSWEEP_HOST_DEVICE Cursor(I first, I last, I step) : index_(first), last_(last), step_(step) {}

    UPSWEEP_HOST_DEVICE I operator*() const { return index_; }
    UPSWEEP_HOST_DEVICE bool operator!=(End /*end*/) const { return index_ < last_; }

    UPSWEEP_HOST_DEVICE Cursor& operator++() {
      if constexpr (Interleaves) {
        index_ = last_ - index_ > step_ ? static_cast<I>(index_ + step_) : last_;  // the sum might not fit
      } else {
        ++index_;
      }
      return *this;
    }

   private:
    I index_;
    I last_;
    I step_;
  };

  UPSWEEP_HOST_DEVICE Share(I count, ThreadPlace place)
      : count_(count > 0 ? static_cast<std::size_t>(count) : 0), place_(place) {}

  [[nodiscard]] UPSWEEP_HOST_DEVICE Cursor begin() const {
    if constexpr (Interleaves) {
      return {clamped(place_.index), clamped(count_), clamped(place_.count)};
    } else {
      return {run_start(place_.index), run_start(place_.index + 1), 1};
    }
  }

  [[nodiscard]] UPSWEEP_HOST_DEVICE End end() const { return {}; }

 private:
  UPSWEEP_HOST_DEVICE I clamped(std::size_t n) const { return static_cast<I>(n < count_ ? n : count_); }

  UPSWEEP_HOST_DEVICE I run_start(std::size_t thread) const {
    const std::size_t longer_runs = count_ % place_.count;
    return static_cast<I>(thread * (count_ / place_.count) + (thread < longer_runs ? thread : longer_runs));
  }

  std::size_t count_;
  ThreadPlace place_;
};

}  // namespace detail

/// This thread's number among all those of its launch, from 0. Blocks are numbered whole, and x varies fastest.
UPSWEEP_HOST_DEVICE inline std::size_t thread_index() { return detail::thread_place().index; }

/// The number of threads in the launch. Outside a launch it is 1.
UPSWEEP_HOST_DEVICE inline std::size_t thread_count() { return detail::thread_place().count; }

/// This thread's share of the indices below `count`, for a range-based `for`. They have the type of `count`, and
/// between them the threads of a launch get each once. Which thread gets which depends on the device.
template <std::integral I>
[[nodiscard]] UPSWEEP_HOST_DEVICE detail::Share<I, UPSWEEP_DEVICE_PASS != 0> grid_stride(I count) {
  return {count, detail::thread_place()};
}

}  // namespace upsweep
