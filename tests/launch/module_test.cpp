// Launches of a CUfunction or a hipFunction_t, from a file that the host compiler builds.

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#else
#include <cuda.h>
#endif

#include <stdexcept>
#include <upsweep/detail/native.hpp>

#include "support.hpp"

namespace launch_test {
namespace {

/// The module is left loaded until the process ends.
auto load(const up::Queue& q) {
#ifdef __HIP_PLATFORM_AMD__
  constexpr auto kLoad = &hipModuleLoad;
  constexpr auto kFind = &hipModuleGetFunction;
  hipModule_t module = nullptr;
  hipFunction_t function = nullptr;
#else
  constexpr auto kLoad = &cuModuleLoad;
  constexpr auto kFind = &cuModuleGetFunction;
  CUmodule module = nullptr;
  CUfunction function = nullptr;
#endif
  // That makes the queue's device current.
  up::detail::run_native(q, "test", {}, [&](void* /*stream*/) {
    if (kLoad(&module, MODULE_FILE) != 0 || kFind(&function, module, "add_scaled") != 0) {
      throw std::runtime_error("could not load " MODULE_FILE);
    }
  });
  return function;
}

DEVICE_TEST(Module, RunsOnSlicesAndEmptyBuffers) {
  const auto kernel = load(q);
  const std::size_t n = 1000003;
  const auto x = q.upload(ramp(n + 1));
  const auto y = q.upload(ramp(n));
  up::launch_kernel(q, kernel, y, x.slice(1, n), 2, n);
  up::launch_kernel(q, {.block_size = 96}, kernel, y, up::Buffer<int>(), 5, n);
  up::launch_kernel(q, {up::Dim3(2, 3), up::Dim3(8, 4, 2)}, kernel, y, x, 1, n);
  EXPECT_EQ(q.download(y), ramp(n, 7, 4));
}

DEVICE_TEST(Module, RefusesALargeBlockAndAnotherBackend) {
  const auto kernel = load(q);
  const auto x = q.upload(ramp(4));
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"block_size is 4096"},
                         [&] { up::launch_kernel(q, {1, 4096}, kernel, x, x, 1, x.size()); }));
  EXPECT_TRUE(
      fails_with(Errc::unsupported, {"for_each"}, [&] { up::launch_kernel(up::Queue(up::Device("cpu")), kernel); }));
  EXPECT_EQ(q.download(x), ramp(4));
}

}  // namespace
}  // namespace launch_test
