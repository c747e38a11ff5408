// CUDA's driver API, in the terms of gpu::StreamBackend.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <upsweep/device.hpp>

#include "cuda/compiler.hpp"
#include "cuda/driver.hpp"
#include "gpu/queue.hpp"
#include "gpu/target.hpp"

namespace upsweep::cuda {

struct Api {
  using Pointer = CUdeviceptr;
  using Stream = CUstream;
  using Event = CUevent;
  using Module = CUmodule;
  using Function = CUfunction;

  /// An open device.
  struct Context {
    CUcontext primary;
    bool overlaps_launches;
  };

  class Scope {
   public:
    explicit Scope(Context context);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    bool has_pushed_;
    // In any other mode, allocating or asking about an event would spoil a capture that some thread has begun.
    CUstreamCaptureMode capture_mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  };

  static constexpr auto kSuccess = CUDA_SUCCESS;
  static constexpr auto kNotReady = CUDA_ERROR_NOT_READY;
  static constexpr auto kOutOfMemory = CUDA_ERROR_OUT_OF_MEMORY;
  static constexpr auto kNotCapturing = CU_STREAM_CAPTURE_STATUS_NONE;
  static constexpr unsigned kNonBlocking = CU_STREAM_NON_BLOCKING;
  static constexpr unsigned kUntimedEvent = CU_EVENT_DISABLE_TIMING;
  static constexpr auto kMostThreads = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;

  static constexpr auto kAllocate = &cuMemAlloc;
  static constexpr auto kFree = &cuMemFree;
  static constexpr auto kFreePinned = &cuMemFreeHost;
  static constexpr auto kMemoryInfo = &cuMemGetInfo;
  static constexpr auto kCopyToDevice = &cuMemcpyHtoDAsync;
  static constexpr auto kCopyToHost = &cuMemcpyDtoHAsync;
  static constexpr auto kFill = &cuMemsetD8Async;
  static constexpr auto kAwaitDevice = &cuCtxSynchronize;
  static constexpr auto kIsCapturing = &cuStreamIsCapturing;
  static constexpr auto kCreateStream = &cuStreamCreate;
  static constexpr auto kDestroyStream = &cuStreamDestroy;
  static constexpr auto kAwaitStream = &cuStreamSynchronize;
  static constexpr auto kStreamWaitEvent = &cuStreamWaitEvent;
  static constexpr auto kCreateEvent = &cuEventCreate;
  static constexpr auto kDestroyEvent = &cuEventDestroy;
  static constexpr auto kRecordEvent = &cuEventRecord;
  static constexpr auto kQueryEvent = &cuEventQuery;
  static constexpr auto kAwaitEvent = &cuEventSynchronize;
  static constexpr auto kElapsedTime = &cuEventElapsedTime;
  static constexpr auto kLoadModule = &cuModuleLoadData;
  static constexpr auto kUnloadModule = &cuModuleUnload;
  static constexpr auto kGetFunction = &cuModuleGetFunction;
  static constexpr auto kFunctionAttribute = &cuFuncGetAttribute;
  static constexpr auto kOccupancy = &cuOccupancyMaxActiveBlocksPerMultiprocessor;

  static void check(CUresult status, const char* action) { cuda::check(status, action); }
  static int ordinal_of(Stream stream) { return cuda::ordinal_of(stream); }
  static gpu::Whereabouts find_memory(void* address) { return cuda::find_memory(address); }

  /// Starts the driver and returns the number of devices, or throws `no_device`.
  static int start();
  static DeviceInfo describe(int ordinal);
  static gpu::Target target(int ordinal);
  static Compiler compiler(int ordinal);
  static Context open(int ordinal);

  static CUresult allocate_pinned(void** pointer, std::size_t bytes) {
    return cuMemHostAlloc(pointer, bytes, CU_MEMHOSTALLOC_PORTABLE);
  }
  static CUresult allow_shared_bytes(Function function, std::size_t bytes);
  static CUresult launch(Context context, Function function, const gpu::Dispatch& dispatch, Stream stream,
                         void** arguments);
};

}  // namespace upsweep::cuda
