// CUDA's driver API, in the terms of gpu::StreamBackend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <upsweep/device.hpp>

#include "cuda/compiler.hpp"
#include "cuda/driver.hpp"
#include "cuda/entries.hpp"
#include "gpu/queue.hpp"
#include "gpu/target.hpp"

namespace upsweep::cuda {

template <auto Entry>
inline constexpr auto kEntry = gpu::kForwarded<&driver, Entry>;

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

  static CUresult stream_wait_event(Stream stream, Event event, unsigned flags);

  static constexpr auto kSuccess = CUDA_SUCCESS;
  static constexpr auto kNotReady = CUDA_ERROR_NOT_READY;
  static constexpr auto kOutOfMemory = CUDA_ERROR_OUT_OF_MEMORY;
  static constexpr auto kNotCapturing = CU_STREAM_CAPTURE_STATUS_NONE;
  static constexpr unsigned kNonBlocking = CU_STREAM_NON_BLOCKING;
  static constexpr unsigned kUntimedEvent = CU_EVENT_DISABLE_TIMING;
  static constexpr auto kMostThreads = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
  static constexpr bool kEventsUseTheirStream = false;

  static constexpr auto kAllocate = kEntry<&Driver::allocate>;
  static constexpr auto kFree = kEntry<&Driver::free>;
  static constexpr auto kFreePinned = kEntry<&Driver::free_pinned>;
  static constexpr auto kMemoryInfo = kEntry<&Driver::memory_info>;
  static constexpr auto kCopyToDevice = kEntry<&Driver::copy_to_device>;
  static constexpr auto kCopyToHost = kEntry<&Driver::copy_to_host>;
  static constexpr auto kFill = kEntry<&Driver::fill>;
  static constexpr auto kAwaitDevice = kEntry<&Driver::await_device>;
  static constexpr auto kIsCapturing = kEntry<&Driver::is_capturing>;
  static constexpr auto kCreateStream = kEntry<&Driver::create_stream>;
  static constexpr auto kDestroyStream = kEntry<&Driver::destroy_stream>;
  static constexpr auto kAwaitStream = kEntry<&Driver::await_stream>;
  static constexpr auto kStreamWaitEvent = &stream_wait_event;
  static constexpr auto kCreateEvent = kEntry<&Driver::create_event>;
  static constexpr auto kDestroyEvent = kEntry<&Driver::destroy_event>;
  static constexpr auto kRecordEvent = kEntry<&Driver::record_event>;
  static constexpr auto kQueryEvent = kEntry<&Driver::query_event>;
  static constexpr auto kAwaitEvent = kEntry<&Driver::await_event>;
  static constexpr auto kElapsedTime = kEntry<&Driver::elapsed_time>;
  static constexpr auto kLoadModule = kEntry<&Driver::load_module>;
  static constexpr auto kUnloadModule = kEntry<&Driver::unload_module>;
  static constexpr auto kGetFunction = kEntry<&Driver::get_function>;
  static constexpr auto kFunctionAttribute = kEntry<&Driver::function_attribute>;
  static constexpr auto kOccupancy = kEntry<&Driver::occupancy>;

  static void check(CUresult status, const char* action) { cuda::check(status, action); }
  static int ordinal_of(Stream stream) { return cuda::ordinal_of(stream); }
  static gpu::Whereabouts find_memory(void* address) { return cuda::find_memory(address); }
  static gpu::Whereabouts find_in_capture(Stream stream, void* address) {
    return cuda::find_in_capture(stream, address);
  }
  static std::uint64_t capture_id(Stream stream) { return cuda::capture_id(stream); }
  static bool tie_to_graph(Stream stream, void (*release)(void*), void* data) {
    return cuda::tie_to_graph(stream, release, data);
  }

  /// Starts the driver and returns the number of devices, or throws `no_device`.
  static int start();
  static DeviceInfo describe(int ordinal);
  static gpu::Target target(int ordinal);
  static Compiler compiler(int ordinal);
  static Context open(int ordinal);

  static CUresult allocate_pinned(void** pointer, std::size_t bytes) {
    return driver().allocate_pinned(pointer, bytes, CU_MEMHOSTALLOC_PORTABLE);
  }
  static CUresult allow_shared_bytes(Function function, std::size_t bytes);
  static CUresult launch(Context context, Function function, const gpu::Dispatch& dispatch, Stream stream,
                         void** arguments);
};

}  // namespace upsweep::cuda
