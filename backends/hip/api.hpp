// HIP's runtime API, in the terms of gpu::StreamBackend.
#pragma once

#include <cstddef>
#include <upsweep/device.hpp>

#include "gpu/queue.hpp"
#include "hip/platform.hpp"
#include "hip/status.hpp"

namespace upsweep::hip {

struct Api : Platform {
  using Pointer = void*;
  using Stream = hipStream_t;
  using Event = hipEvent_t;
  using Module = hipModule_t;
  using Function = hipFunction_t;

  /// An open device.
  struct Context {
    int ordinal;
  };

  class Scope {
   public:
    explicit Scope(Context context);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    int previous_ = 0;
    bool has_switched_;
    hipStreamCaptureMode capture_mode_ = hipStreamCaptureModeRelaxed;  // as for CUDA
  };

  static hipError_t allocate(void** pointer, std::size_t bytes);
  static hipError_t allocate_pinned(void** pointer, std::size_t bytes);
  static hipError_t copy_to_device(void* destination, const void* source, std::size_t bytes, Stream stream);
  static hipError_t copy_to_host(void* destination, const void* source, std::size_t bytes, Stream stream);

  static constexpr auto kSuccess = hipSuccess;
  static constexpr auto kNotReady = hipErrorNotReady;
  static constexpr auto kOutOfMemory = hipErrorOutOfMemory;
  static constexpr auto kNotCapturing = hipStreamCaptureStatusNone;
  static constexpr unsigned kNonBlocking = hipStreamNonBlocking;
  static constexpr unsigned kUntimedEvent = hipEventDisableTiming;
  static constexpr auto kMostThreads = HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;

  static constexpr auto kAllocate = &allocate;
  static constexpr auto kFree = &hipFree;
  static constexpr auto kFreePinned = &hipHostFree;
  static constexpr auto kMemoryInfo = &hipMemGetInfo;
  static constexpr auto kCopyToDevice = &copy_to_device;
  static constexpr auto kCopyToHost = &copy_to_host;
  static constexpr auto kFill = &hipMemsetAsync;
  static constexpr auto kAwaitDevice = &hipDeviceSynchronize;
  static constexpr auto kIsCapturing = &ask_about_capture;
  static constexpr auto kCreateStream = &hipStreamCreateWithFlags;
  static constexpr auto kDestroyStream = &hipStreamDestroy;
  static constexpr auto kAwaitStream = &hipStreamSynchronize;
  static constexpr auto kStreamWaitEvent = &hipStreamWaitEvent;
  static constexpr auto kCreateEvent = &hipEventCreateWithFlags;
  static constexpr auto kDestroyEvent = &hipEventDestroy;
  static constexpr auto kRecordEvent = &hipEventRecord;
  static constexpr auto kQueryEvent = &hipEventQuery;
  static constexpr auto kAwaitEvent = &hipEventSynchronize;
  static constexpr auto kElapsedTime = &hipEventElapsedTime;
  static constexpr auto kLoadModule = &hipModuleLoadData;
  static constexpr auto kUnloadModule = &hipModuleUnload;
  static constexpr auto kGetFunction = &hipModuleGetFunction;
  static constexpr auto kFunctionAttribute = &hipFuncGetAttribute;
  static constexpr auto kOccupancy = &hipModuleOccupancyMaxActiveBlocksPerMultiprocessor;

  static void check(hipError_t status, const char* action) { hip::check(status, action); }

  /// Starts the runtime and returns the number of devices, or throws `no_device`.
  static int start();
  static DeviceInfo describe(int ordinal);
  static Context open(int ordinal);

  static hipError_t launch(Context context, Function function, const gpu::Dispatch& dispatch, Stream stream,
                           void** arguments);
};

}  // namespace upsweep::hip
