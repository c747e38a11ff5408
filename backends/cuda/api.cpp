#include "cuda/api.hpp"

#include <fmt/core.h>

#include <array>

#include "backend/unusable_gpu.hpp"
#include "gpu/nvidia.hpp"
#include "support/log.hpp"

namespace upsweep::cuda {
namespace {

int driver_version() {
  int version = 0;
  Api::check(driver_basics().version(&version), "asking for the driver's version");
  return version;
}

CUdevice device_of(int ordinal) {
  CUdevice device = 0;
  Api::check(driver().get_device(&device, ordinal), "finding a device");
  return device;
}

int attribute(int ordinal, CUdevice_attribute which) {
  int value = 0;
  Api::check(driver().device_attribute(&value, which, device_of(ordinal)), "asking about a device");
  return value;
}

int capability(int ordinal) {
  return 10 * attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/// Programmatic dependent launch, which hides most of the gap between short kernels.
bool overlaps_launches(int ordinal) { return capability(ordinal) >= 90; }

}  // namespace

// A failure here shows in the call that the scope is for.
Api::Scope::Scope(Context context) {
  driver().exchange_mode(&capture_mode_);
  CUcontext current = nullptr;
  has_pushed_ = driver().current_context(&current) == CUDA_SUCCESS && current != context.primary &&
                driver().push_context(context.primary) == CUDA_SUCCESS;
}

Api::Scope::~Scope() {
  if (has_pushed_) driver().pop_context(nullptr);
  driver().exchange_mode(&capture_mode_);
}

CUresult Api::stream_wait_event(Stream stream, Event event, unsigned flags) {
  refuse_to_spoil_capture(stream);
  return driver().stream_wait_event(stream, event, flags);
}

int Api::start() {
  int count = 0;
  CUresult status = driver_basics().init(0);
  if (status == CUDA_SUCCESS) status = driver_basics().count_devices(&count);
  if (status == CUDA_SUCCESS && count == 0) status = CUDA_ERROR_NO_DEVICE;
  if (status != CUDA_SUCCESS) {
    throw Error(
        Errc::no_device,
        fmt::format("the driver offers no device: {}; check nvidia-smi and CUDA_VISIBLE_DEVICES", explain(status)));
  }
  if (driver_version() < gpu::kOldestCuda) {
    throw backend::UnusableGpu(fmt::format("NVIDIA's driver is for CUDA {}; update it to one for CUDA {} or later",
                                           dotted(driver_version()), dotted(gpu::kOldestCuda)));
  }
  return count;
}

DeviceInfo Api::describe(int ordinal) {
  std::array<char, 256> name{};
  DeviceInfo info;
  check(driver().device_name(name.data(), name.size() - 1, device_of(ordinal)), "asking for a device's name");
  check(driver().device_memory(&info.memory, device_of(ordinal)), "asking about a device's memory");
  info.name = name.data();
  info.is_gpu = true;
  return info;
}

gpu::Target Api::target(int ordinal) {
  gpu::check_nvidia_capability(capability(ordinal));
  return gpu::nvidia_target(
      static_cast<std::size_t>(attribute(ordinal, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)),
      static_cast<std::size_t>(attribute(ordinal, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
      overlaps_launches(ordinal));
}

Compiler Api::compiler(int ordinal) { return {capability(ordinal), driver_version()}; }

// The primary context is the one that the runtime API uses too. It is kept for good, as the device is.
Api::Context Api::open(int ordinal) {
  Context context{nullptr, overlaps_launches(ordinal)};
  check(driver().retain_primary(&context.primary, device_of(ordinal)), "opening the device");
  // Naming the compiler means searching for it again.
  if (detail::is_logging()) detail::log("cuda: GPU {} takes {}", ordinal, compiler(ordinal).name());
  return context;
}

CUresult Api::allow_shared_bytes(Function function, std::size_t bytes) {
  return driver().set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         static_cast<int>(bytes));
}

CUresult Api::launch(Context context, Function function, const gpu::Dispatch& dispatch, Stream stream,
                     void** arguments) {
  CUlaunchAttribute overlap{};
  overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  overlap.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{.gridDimX = static_cast<unsigned>(dispatch.blocks),
                              .gridDimY = 1,
                              .gridDimZ = 1,
                              .blockDimX = static_cast<unsigned>(dispatch.threads),
                              .blockDimY = 1,
                              .blockDimZ = 1,
                              .sharedMemBytes = static_cast<unsigned>(dispatch.shared_bytes),
                              .hStream = stream,
                              .attrs = &overlap,
                              .numAttrs = context.overlaps_launches && !dispatch.is_captured ? 1U : 0U};
  return driver().launch(&config, function, arguments, nullptr);
}

}  // namespace upsweep::cuda
