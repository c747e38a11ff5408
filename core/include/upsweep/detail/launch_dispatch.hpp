// Where each kind of kernel runs, given the queue's vendor and the compiler of the file that launches it.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <upsweep/compiler.hpp>
#include <upsweep/detail/launch_arguments.hpp>
#include <upsweep/detail/launch_policy.hpp>
#include <upsweep/detail/launch_threads.hpp>
#include <upsweep/detail/native.hpp>
#include <utility>

// One program may launch the same functor from files of different compilers. Whatever depends on the compiler is in a
// namespace named after it, so that the linker keeps them all.
#if UPSWEEP_DEVICE_COMPILER_NONE
#define UPSWEEP_DETAIL_BUILD host_build
#elif UPSWEEP_DEVICE_COMPILER_HIP
#define UPSWEEP_DETAIL_BUILD hip_build
#include <upsweep/detail/launch_hip.hpp>
#else
#define UPSWEEP_DETAIL_BUILD cuda_build
#include <upsweep/detail/launch_cuda_runtime.hpp>
#endif

namespace upsweep::detail {

template <class Kernel>
concept Handle = requires { Launcher<Kernel>::kVendor; };

/// Stops the build with a hint unless `launch` can take F.
template <class F, class... Args>
consteval bool is_functor() {
  constexpr bool kCanCall = std::is_invocable_v<const F&, const Passed<Args>&...>;
  static_assert(std::is_class_v<F>, "up::launch takes a lambda or functor: launch a function with up::launch_kernel");
#if UPSWEEP_DEVICE_COMPILER_NVCC
  // Its stand-in on the host would compile, and do nothing.
  static_assert(!__nv_is_extended_device_lambda_closure_type(F),
                "the queue may be the CPU's, so mark the lambda UPSWEEP_HOST_DEVICE and not __device__");
#endif
  static_assert(!std::is_class_v<F> || kCanCall,
                "the function cannot be called with these arguments: it must not be `mutable`, and a Buffer<T> "
                "reaches it as a T*");
  return std::is_class_v<F> && kCanCall;
}

/// Stops the build with a hint unless `launch_kernel` can take a Kernel.
template <class Kernel>
consteval bool is_kernel() {
  constexpr bool kIsKernel = Handle<Kernel> || std::is_function_v<std::remove_pointer_t<Kernel>>;
  static_assert(kIsKernel,
                "up::launch_kernel takes a kernel function, or a CUfunction, hipFunction_t or cl_kernel if the "
                "vendor's header is included before <upsweep/launch.hpp>. Launch a lambda with up::launch");
  return kIsKernel;
}

/// Checks the policy, and calls `enqueue(vendor, stream)` in the queue's turn.
template <class Enqueue>
void run_launch(const Queue& queue, std::string_view name, const ExecutionPolicy& policy,
                std::initializer_list<View> views, const Enqueue& enqueue) {
  const Vendor vendor = vendor_of(queue.device());
  run_native(queue, name, {views.begin(), views.size()}, [&](void* stream) {
    check_policy(policy);
    enqueue(vendor, stream);
  });
}

[[noreturn]] inline void refuse_pairing(const std::string& kind, std::string_view backends) {
  throw Error(Errc::unsupported, kind + " runs only on " + std::string(backends) +
                                     "; choose such a device, or write the work with up::for_each, which runs on all");
}

/// The CPU has no blocks, and so no use for shared bytes. It only runs as many threads as the policy has.
template <class Body>
void launch_on_host(const ExecutionPolicy& policy, const Body& body) {
  const std::size_t threads =
      volume(policy.grid_size.value_or(host_thread_limit())) * volume(policy.block_size.value_or(1));
  run_host_threads(threads, [](const void* context) { (*static_cast<const Body*>(context))(); }, &body);
}

template <Handle Kernel, class... Args>
void launch_handle(Vendor vendor, const ExecutionPolicy& policy, void* stream, Kernel kernel, const Args&... args) {
  using Api = Launcher<Kernel>;
  static_assert(((!std::is_pointer_v<Args> || Api::template kTakesPointer<Args>) && ...),
                "a cl_kernel cannot follow a pointer: pass a Buffer or a cl_mem");
  if (vendor != Api::kVendor) refuse_pairing(Api::kKind, name_of(Api::kVendor));
  const std::array<Argument, sizeof...(Args)> arguments = {argument_of(args)...};
  Api::enqueue(kernel, policy, stream, arguments);
}

/// A kernel function's arguments, in the types of its parameters.
template <class... Params, class... Args>
std::tuple<Params...> parameters_of(void (* /*kernel*/)(Params...), const Args&... args) {
  static_assert(sizeof...(Params) == sizeof...(Args), "the kernel takes a different number of arguments");
  static_assert(!(std::is_reference_v<Params> || ...), "a kernel takes its parameters by value");
  static_assert((std::is_convertible_v<const Args&, Params> && ...),
                "an argument does not convert to the kernel's parameter: a Buffer<T> reaches it as a T*");
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::tuple<Params...>{as_parameter<Params>(args, I)...};
  }(std::index_sequence_for<Args...>{});
}

inline namespace UPSWEEP_DETAIL_BUILD {

#if UPSWEEP_DEVICE_COMPILER_NONE

template <class F, class... Args>
void launch_functor(Vendor vendor, const ExecutionPolicy& policy, void* /*stream*/, const F& f, const Args&... args) {
  if (vendor != Vendor::cpu) refuse_pairing("a functor that neither nvcc nor hipcc compiled", "cpu");
  launch_on_host(policy, [&] { f(args...); });
}

template <class Kernel, class... Args>
void launch_function(Vendor vendor, const ExecutionPolicy& policy, void* /*stream*/, Kernel kernel,
                     const Args&... args) {
  if (vendor != Vendor::cpu) refuse_pairing("a kernel that neither nvcc nor hipcc compiled", "cpu");
  const auto parameters = detail::parameters_of(kernel, args...);
  launch_on_host(policy, [&] { std::apply(kernel, parameters); });
}

#else

#if UPSWEEP_DEVICE_COMPILER_HIP
using Globals = HipGlobals;
#else
using Globals = CudaGlobals;
#endif

template <class F, class... Args>
UPSWEEP_KERNEL void call_functor(F f, Args... args) {
  static_cast<const F&>(f)(static_cast<const Args&>(args)...);
}

template <class Kernel, class... Params>
void launch_global(const ExecutionPolicy& policy, void* stream, Kernel kernel, const Params&... parameters) {
  std::array<void*, sizeof...(Params)> values = {const_cast<void*>(static_cast<const void*>(&parameters))...};
  launch_on_stream<Globals>(reinterpret_cast<const void*>(kernel), policy, stream, values.data());
}

template <class F, class... Args>
void launch_functor(Vendor vendor, const ExecutionPolicy& policy, void* stream, const F& f, const Args&... args) {
  if (vendor == Globals::kVendor) return launch_global(policy, stream, &call_functor<F, Args...>, f, args...);
  const std::string backend(name_of(Globals::kVendor));
  if (vendor != Vendor::cpu) refuse_pairing("a functor that was compiled for " + backend, backend + " or cpu");
  launch_on_host(policy, [&] { f(args...); });
}

template <class Kernel, class... Args>
void launch_function(Vendor vendor, const ExecutionPolicy& policy, void* stream, Kernel kernel, const Args&... args) {
  if (vendor != Globals::kVendor) refuse_pairing("this __global__ function", name_of(Globals::kVendor));
  std::apply([&](const auto&... parameters) { launch_global(policy, stream, kernel, parameters...); },
             detail::parameters_of(kernel, args...));
}

#endif

}  // namespace UPSWEEP_DETAIL_BUILD
}  // namespace upsweep::detail
