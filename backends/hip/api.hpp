// HIP's runtime API, in the terms of gpu::StreamBackend.
#pragma once

#include <cstddef>
#include <upsweep/device.hpp>

#include "gpu/queue.hpp"
#include "hip/entries.hpp"
#include "hip/platform.hpp"
#include "hip/status.hpp"

namespace upsweep::hip {

template <auto Entry>
inline constexpr auto kEntry = gpu::kForwarded<&runtime, Entry>;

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
  static hipError_t fill(void* destination, int value, std::size_t bytes, Stream stream);
  static hipError_t await_stream(Stream stream);
  static hipError_t stream_wait_event(Stream stream, Event event, unsigned flags);
  static hipError_t record_event(Event event, Stream stream);

  static constexpr auto kSuccess = hipSuccess;
  static constexpr auto kNotReady = hipErrorNotReady;
  static constexpr auto kOutOfMemory = hipErrorOutOfMemory;
  static constexpr auto kNotCapturing = hipStreamCaptureStatusNone;
  static constexpr unsigned kNonBlocking = hipStreamNonBlocking;
  static constexpr unsigned kUntimedEvent = hipEventDisableTiming;
  static constexpr auto kMostThreads = HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
  static constexpr bool kEventsUseTheirStream = true;

  static constexpr auto kAllocate = &allocate;
  static constexpr auto kFree = kEntry<&Runtime::free>;
  static constexpr auto kFreePinned = kEntry<&Runtime::free_pinned>;
  static constexpr auto kMemoryInfo = kEntry<&Runtime::memory_info>;
  static constexpr auto kCopyToDevice = &copy_to_device;
  static constexpr auto kCopyToHost = &copy_to_host;
  static constexpr auto kFill = &fill;
  static constexpr auto kAwaitDevice = kEntry<&Runtime::await_device>;
  static constexpr auto kIsCapturing = &ask_about_capture;
  static constexpr auto kCreateStream = kEntry<&Runtime::create_stream>;
  static constexpr auto kDestroyStream = kEntry<&Runtime::destroy_stream>;
  static constexpr auto kAwaitStream = &await_stream;
  static constexpr auto kStreamWaitEvent = &stream_wait_event;
  static constexpr auto kCreateEvent = kEntry<&Runtime::create_event>;
  static constexpr auto kDestroyEvent = kEntry<&Runtime::destroy_event>;
  static constexpr auto kRecordEvent = &record_event;
  static constexpr auto kQueryEvent = kEntry<&Runtime::query_event>;
  static constexpr auto kAwaitEvent = kEntry<&Runtime::await_event>;
  static constexpr auto kElapsedTime = kEntry<&Runtime::elapsed_time>;
  static constexpr auto kLoadModule = kEntry<&Runtime::load_module>;
  static constexpr auto kUnloadModule = kEntry<&Runtime::unload_module>;
  static constexpr auto kGetFunction = kEntry<&Runtime::get_function>;
  static constexpr auto kFunctionAttribute = kEntry<&Runtime::function_attribute>;
  static constexpr auto kOccupancy = kEntry<&Runtime::occupancy>;

  static void check(hipError_t status, const char* action) { hip::check(status, action); }

  /// Starts the runtime and returns the number of devices, or throws `no_device`.
  static int start();
  static DeviceInfo describe(int ordinal);
  static Context open(int ordinal);

  static hipError_t launch(Context context, Function function, const gpu::Dispatch& dispatch, Stream stream,
                           void** arguments);
};

}  // namespace upsweep::hip
