// The user's own kernels, on a queue: for code that cannot be traced.
//
// To launch a CUfunction, hipFunction_t or cl_kernel, include the vendor's header before this one.
#pragma once

#include <upsweep/compiler.hpp>

#ifdef UPSWEEP_DETAIL_CAN_COMPILE
#include <type_traits>
#include <upsweep/detail/launch_dispatch.hpp>
#include <upsweep/detail/launch_policy.hpp>
#include <upsweep/detail/launch_threads.hpp>
#include <upsweep/queue.hpp>

#if (defined(__cuda_cuda_h__) && CUDA_VERSION >= 12000) || UPSWEEP_DEVICE_COMPILER_NVCC || \
    UPSWEEP_DEVICE_COMPILER_CLANG_CUDA
#include <upsweep/detail/launch_cuda_driver.hpp>
#endif
// On HIP's NVIDIA platform, a hipFunction_t is a CUfunction.
#if defined(HIP_INCLUDE_HIP_HIP_RUNTIME_API_H) && defined(__HIP_PLATFORM_AMD__)
#include <upsweep/detail/launch_hip.hpp>
#endif
#ifdef CL_VERSION_1_2
#include <upsweep/detail/launch_opencl.hpp>
#endif

namespace upsweep {  // NOLINT(modernize-concat-nested-namespaces)
inline namespace UPSWEEP_DETAIL_BUILD {

/// Calls `f(args...)` once in each thread of a launch, with each Buffer as a pointer to its first item. `f` is an
/// UPSWEEP_HOST_DEVICE lambda or functor. It runs on a CPU queue, and on a CUDA or HIP queue if this file is compiled
/// for that vendor. Any other queue is `unsupported`.
template <class F, class... Args>
void launch(const Queue& queue, const ExecutionPolicy& policy, const F& f, const Args&... args) {
  if constexpr ((detail::is_passable<Args>() && ...) && detail::is_functor<F, Args...>()) {
    detail::run_launch(queue, "launch", policy, {detail::view_of(args)...}, [&](detail::Vendor vendor, void* stream) {
      detail::launch_functor(vendor, policy, stream, f, detail::passed(vendor, args)...);
    });
  }
}

/// The same, with enough threads to fill the device.
template <class F, class... Args>
  requires(!std::is_same_v<F, ExecutionPolicy>)
void launch(const Queue& queue, const F& f, const Args&... args) {
  upsweep::launch(queue, ExecutionPolicy{}, f, args...);
}

/// Launches a `__global__` or UPSWEEP_KERNEL function, a CUfunction, a hipFunction_t or a cl_kernel, with each Buffer
/// as a pointer to its first item. A queue that cannot run that kind of kernel is `unsupported`.
template <class Kernel, class... Args>
void launch_kernel(const Queue& queue, const ExecutionPolicy& policy, Kernel kernel, const Args&... args) {
  if constexpr ((detail::is_passable<Args>() && ...) && detail::is_kernel<Kernel>()) {
    const auto enqueue = [&](detail::Vendor vendor, void* stream) {
      if (kernel == nullptr) throw Error(Errc::invalid_argument, "the kernel is null");
      if constexpr (detail::Handle<Kernel>) {
        detail::launch_handle(vendor, policy, stream, kernel, args...);
      } else {
        detail::launch_function(vendor, policy, stream, kernel, detail::passed(vendor, args)...);
      }
    };
    detail::run_launch(queue, "launch_kernel", policy, {detail::view_of(args)...}, enqueue);
  }
}

/// The same, with enough threads to fill the device.
template <class Kernel, class... Args>
  requires(!std::is_same_v<Kernel, ExecutionPolicy>)
void launch_kernel(const Queue& queue, Kernel kernel, const Args&... args) {
  upsweep::launch_kernel(queue, ExecutionPolicy{}, kernel, args...);
}

}  // namespace UPSWEEP_DETAIL_BUILD
}  // namespace upsweep
#endif
