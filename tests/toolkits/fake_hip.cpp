// libamdhip64 of the HIP version FAKE_VERSION. It takes its numbers and layouts from AMD's sources for that release,
// and not from the header that the backend is built with.

#include <utility>

#include "fake_entry.hpp"

using upsweep::test::FakeGpu;
using upsweep::test::give;
using upsweep::test::gpu;
using upsweep::test::make_handle;
using upsweep::test::release;

namespace {

constexpr bool kIsRocm5 = FAKE_VERSION < 60000000;
constexpr int kInvalidValue = 1;
constexpr int kNotFound = 500;
constexpr int kCaptureImplicit = 906;
constexpr int kUnitSharedBytes = 64 << 10;

struct PointerAttributes {
  int type;
  int device;
  const void* device_pointer;
  const void* host_pointer;
  int is_managed;
  unsigned flags;
};

int fail(int status) { return gpu().last_error = status; }

/// Some calls of some releases take hipStreamLegacy for an address. Here all do.
int work_on(void* stream) {
  if (reinterpret_cast<std::uintptr_t>(stream) == 1) std::abort();
  return 0;
}

int ask_about_capture(void* stream, int* status) {
  work_on(stream);
  return gpu().is_held_up_by_capture(stream) ? fail(kCaptureImplicit) : give(status, gpu().is_captured(stream));
}

int fill_properties(char* properties, std::size_t bytes, std::size_t architecture_at) {
  std::memset(properties, 0, bytes);
  gpu().architecture.copy(properties + architecture_at, 255);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): they are HIP's
FAKE_EXPORT const char* hipGetErrorName(int /*status*/) { return "hipError"; }
FAKE_EXPORT const char* hipGetErrorString(int /*status*/) { return "of the fake runtime"; }
FAKE_ENTRY(hipInit, unsigned) { return 0; }
FAKE_ENTRY(hipRuntimeGetVersion, int* version) { return give(version, gpu().version); }
FAKE_ENTRY(hipGetLastError) { return std::exchange(gpu().last_error, 0); }

FAKE_ENTRY(hipGetDeviceCount, int* count) { return give(count, 1); }
FAKE_ENTRY(hipDeviceGet, int* device, int ordinal) { return give(device, ordinal); }
FAKE_ENTRY(hipGetDevice, int* ordinal) { return give(ordinal, 0); }
FAKE_ENTRY(hipSetDevice, int) { return 0; }
FAKE_ENTRY(hipDeviceSynchronize) { return 0; }
FAKE_ENTRY(hipDeviceTotalMem, std::size_t* bytes, int) { return give(bytes, 1U << 30); }
FAKE_ENTRY(hipDeviceGetName, char* name, int room, int) {
  ("Fake of HIP " + std::to_string(FAKE_VERSION / 10000000)).copy(name, static_cast<std::size_t>(room));
  return 0;
}
FAKE_ENTRY(hipDeviceGetAttribute, int* value, int which, int) {
  if (which == 63) return give(value, gpu().multiprocessors);
  if (which == 74) return give(value, kUnitSharedBytes);
  return which == 87 ? give(value, gpu().lanes) : fail(kInvalidValue);
}
FAKE_ENTRY(hipGetDeviceProperties, char* properties, int) { return fill_properties(properties, 792, 396); }

FAKE_ENTRY(hipMalloc, void** pointer, std::size_t bytes) { return give(pointer, std::calloc(bytes, 1)); }
FAKE_ENTRY(hipHostMalloc, void** pointer, std::size_t bytes, unsigned) { return give(pointer, std::calloc(bytes, 1)); }
FAKE_ENTRY(hipFree, void* pointer) { return release(pointer); }
FAKE_ENTRY(hipHostFree, void* pointer) { return release(pointer); }
FAKE_ENTRY(hipMemGetInfo, std::size_t*, std::size_t*) { return fail(kInvalidValue); }
FAKE_ENTRY(hipMemcpyAsync, void* to, const void* from, std::size_t bytes, int kind, void* stream) {
  std::memcpy(to, from, bytes);
  return kind == 1 || kind == 2 ? work_on(stream) : fail(kInvalidValue);
}
FAKE_ENTRY(hipMemsetAsync, void* to, int value, std::size_t bytes, void* stream) {
  std::memset(to, value, bytes);
  return work_on(stream);
}
FAKE_ENTRY(hipPointerGetAttributes, PointerAttributes* attributes, const void* address) {
  *attributes = {};
  if (gpu().range_of(address) == nullptr) return kIsRocm5 ? fail(kInvalidValue) : 0;
  attributes->type = kIsRocm5 ? 1 : 2;
  attributes->device_pointer = address;
  return 0;
}
FAKE_ENTRY(hipMemGetAddressRange, void** start, std::size_t* bytes, void* address) {
  const FakeGpu::Range* const range = gpu().range_of(address);
  if (range == nullptr || gpu().fails_to_give_ranges) return fail(kNotFound);
  *start = range->start;
  return give(bytes, range->bytes);
}

FAKE_ENTRY(hipStreamCreateWithFlags, void** stream, unsigned) { return make_handle(stream); }
FAKE_ENTRY(hipStreamDestroy, void* stream) { return release(stream); }
FAKE_ENTRY(hipGetStreamDeviceId, void* stream) { return work_on(stream); }
FAKE_ENTRY(hipStreamSynchronize, void* stream) { return work_on(stream); }
FAKE_ENTRY(hipStreamWaitEvent, void* stream, void*, unsigned) { return work_on(stream); }
FAKE_ENTRY(hipThreadExchangeStreamCaptureMode, int*) { return 0; }
FAKE_ENTRY(hipStreamIsCapturing, void* stream, int* status) { return ask_about_capture(stream, status); }
FAKE_ENTRY(hipStreamGetCaptureInfo_v2, void* stream, int* status, unsigned long long* id, void** graph, void*, void*) {
  give(id, FakeGpu::kCaptureId);
  give(graph, &gpu());
  return ask_about_capture(stream, status);
}

FAKE_ENTRY(hipEventCreateWithFlags, void** event, unsigned) { return make_handle(event); }
FAKE_ENTRY(hipEventDestroy, void* event) { return release(event); }
FAKE_ENTRY(hipEventRecord, void*, void* stream) { return work_on(stream); }
FAKE_ENTRY(hipEventQuery, void*) { return 0; }
FAKE_ENTRY(hipEventSynchronize, void*) { return 0; }
FAKE_ENTRY(hipEventElapsedTime, float* milliseconds, void*, void*) { return give(milliseconds, 250); }

FAKE_ENTRY(hipModuleLoadData, void** module, const char* image) {
  gpu().image = image;
  return make_handle(module);
}
FAKE_ENTRY(hipModuleUnload, void* module) { return release(module); }
FAKE_ENTRY(hipModuleGetFunction, void** function, void* module, const char*) { return give(function, module); }
FAKE_ENTRY(hipFuncGetAttribute, int* value, int which, void*) {
  return which == 0 ? give(value, 1024) : fail(kInvalidValue);
}
// The shared memory is one compute unit's, even where a multiprocessor is a pair of them.
FAKE_ENTRY(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, void*, int threads, std::size_t shared) {
  return give(blocks, std::min(2048 / threads, kUnitSharedBytes / std::max(static_cast<int>(shared), 1)));
}
FAKE_ENTRY(hipModuleLaunchKernel, void*, unsigned blocks, unsigned, unsigned, unsigned, unsigned, unsigned,
           unsigned shared_bytes, void* stream, void**, void**) {
  gpu().note_launch(blocks, shared_bytes);
  return work_on(stream);
}

#if FAKE_VERSION >= 60000000
FAKE_ENTRY(hipGetDevicePropertiesR0600, char* properties, int) { return fill_properties(properties, 1472, 1160); }
FAKE_ENTRY(hipUserObjectCreate, void** object, void* data, void (*destroy)(void*), unsigned references,
           unsigned flags) {
  return gpu().create_user_object(object, data, destroy, references, flags) ? 0 : fail(kInvalidValue);
}
FAKE_ENTRY(hipGraphRetainUserObject, void* graph, void* object, unsigned references, unsigned flags) {
  return gpu().give_to_graph(graph, object, references, flags) ? 0 : fail(kInvalidValue);
}
#endif
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
