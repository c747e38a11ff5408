// What the launch code asks of CUDA's driver, and makes of its answers. The driver is the fake below, so this checks
// the logic that CUDA and HIP share, and nothing about a GPU.

#include <cuda.h>

#include <array>
#include <cstring>
#include <functional>
#include <utility>

#include "support.hpp"

namespace {

constexpr int kMostSharedBytes = 100 << 10;
constexpr int kOwnSharedBytes = 400;

/// A device of 10 multiprocessors, each with room for 2048 threads, and a kernel `(int* p, int n)`.
struct Fake {
  int allowed_shared_bytes = 48 << 10;
  CUresult launch_status = CUDA_SUCCESS;
  std::array<unsigned, 7> launched = {};  ///< The grid, the block and the shared bytes.
  CUstream stream = nullptr;
  int n = 0;
  std::function<void()> before_setting = {};  ///< What another thread does just before the limit is next set.

  [[nodiscard]] bool has_room(std::size_t bytes) const { return std::cmp_less_equal(bytes, allowed_shared_bytes); }
} fake;

CUresult describe(CUfunction /*kernel*/, std::size_t index, std::size_t* offset, std::size_t* bytes) {
  *offset = 8 * index;
  *bytes = index == 0 ? 8 : 4;
  return index < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

template <class T>
CUresult answer(T* out, T value) {
  *out = value;
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuGetErrorName(CUresult /*status*/, const char** name) { return answer(name, "ITS_NAME"); }
CUresult cuCtxGetDevice(CUdevice* device) { return answer(device, 0); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  return answer(value, which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? 10 : kMostSharedBytes + kOwnSharedBytes);
}
CUresult cuGetProcAddress(const char*, void** address, int, cuuint64_t, CUdriverProcAddressQueryResult*) {
  return answer(address, reinterpret_cast<void*>(&describe));
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) {
  if (which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) return answer(value, kOwnSharedBytes);
  return answer(value, which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 512 : fake.allowed_shared_bytes);
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int value) {
  if (fake.before_setting) std::exchange(fake.before_setting, {})();
  return value > kMostSharedBytes ? CUDA_ERROR_INVALID_VALUE : answer(&fake.allowed_shared_bytes, value);
}
CUresult cuOccupancyMaxPotentialBlockSize(int*, int* threads, CUfunction, CUoccupancyB2DSize, size_t bytes, int most) {
  return answer(threads, fake.has_room(bytes) ? most : 0);
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int threads, size_t bytes) {
  return answer(blocks, fake.has_room(bytes) ? 2048 / threads : 0);
}
CUresult cuLaunchKernel(CUfunction, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned bytes, CUstream stream, void** arguments, void**) {
  fake.launched = {gx, gy, gz, bx, by, bz, bytes};
  fake.stream = stream;
  std::memcpy(&fake.n, arguments[1], sizeof fake.n);
  return fake.launch_status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace launch_test {
namespace {

using Launched = decltype(fake.launched);

template <class... Args>
Launched launched_with(const up::ExecutionPolicy& policy, const Args&... args) {
  fake.launched = {};
  up::detail::launch_handle(up::detail::Vendor::cuda, policy, nullptr, CUfunction{}, args...);
  return fake.launched;
}

Launched launched(const up::ExecutionPolicy& policy) { return launched_with(policy, up::Buffer<int>(), 7); }

TEST(FakeDriver, FillsInOnlyWhatIsUnset) {
  fake = {};
  EXPECT_EQ(launched({}), (Launched{40, 1, 1, 512, 1, 1, 0}));
  EXPECT_EQ(launched({.grid_size = up::Dim3(2, 3, 4)}), (Launched{2, 3, 4, 512, 1, 1, 0}));
  EXPECT_EQ(launched({.block_size = up::Dim3(8, 4, 2)}), (Launched{320, 1, 1, 8, 4, 2, 0}));
  EXPECT_EQ(launched({.grid_size = 0}), Launched{});
  EXPECT_EQ(fake.n, 7);
  EXPECT_EQ(fake.stream, CU_STREAM_LEGACY);
}

TEST(FakeDriver, RaisesTheSharedLimitBeforeAskingForOccupancyAndNeverLowersIt) {
  fake = {};
  EXPECT_EQ(launched({.shared_bytes = 60000}), (Launched{40, 1, 1, 512, 1, 1, 60000}));
  launched({.shared_bytes = 16});
  EXPECT_TRUE(fake.has_room(60000));
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"shared_bytes"}, [] { launched({.shared_bytes = 200000}); }));
}

TEST(FakeDriver, LeavesAnotherThreadTheSharedLimitThatItRaised) {
  fake = {.before_setting = [] { launched({.shared_bytes = 90000}); }};
  launched({.shared_bytes = 60000});
  EXPECT_TRUE(fake.has_room(90000));
}

TEST(FakeDriver, RefusesBeforeLaunching) {
  fake = {};
  const up::Buffer<int> x;
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"at most 512"}, [] { launched({1, up::Dim3(32, 32)}); }));
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"2 parameters", "given 1"}, [&] { launched_with({}, x); }));
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"2 parameters", "given 3"}, [&] { launched_with({}, x, 1, 1); }));
  EXPECT_TRUE(fails_with(Errc::invalid_argument, {"argument 1 has 8 bytes"}, [&] { launched_with({}, x, x.size()); }));
  EXPECT_EQ(fake.stream, nullptr);
}

TEST(FakeDriver, ReportsAFailedLaunchByItsKind) {
  for (const auto& [status, code] : {std::pair(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, Errc::invalid_argument),
                                     std::pair(CUDA_ERROR_NO_BINARY_FOR_GPU, Errc::unsupported),
                                     std::pair(CUDA_ERROR_OUT_OF_MEMORY, Errc::out_of_memory),
                                     std::pair(CUDA_ERROR_ILLEGAL_ADDRESS, Errc::device_failure)}) {
    fake = {.launch_status = status};
    EXPECT_TRUE(fails_with(code, {"3 blocks of 64 threads", "ITS_NAME"}, [] { launched({3, 64}); }));
  }
}

}  // namespace
}  // namespace launch_test
