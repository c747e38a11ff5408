// libcuda.so.1 of the CUDA version FAKE_VERSION, with no symbol that such a driver lacks.

#include <cuda.h>

#include "fake_entry.hpp"

using upsweep::test::FakeGpu;
using upsweep::test::give;
using upsweep::test::gpu;
using upsweep::test::make_handle;
using upsweep::test::release;

namespace {

CUcontext primary() { return reinterpret_cast<CUcontext>(&gpu()); }

char* bytes_at(CUdeviceptr pointer) { return reinterpret_cast<char*>(pointer); }  // NOLINT(performance-no-int-to-ptr)

/// Any use of the legacy stream spoils the capture of a blocking stream.
CUresult work_on(CUstream stream) {
  if (!gpu().is_held_up_by_capture(stream)) return CUDA_SUCCESS;
  gpu().is_capture_spoilt = true;
  return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

int ask_about_capture(CUstream stream, CUstreamCaptureStatus* status) {
  if (gpu().is_held_up_by_capture(stream)) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  return give(status, gpu().is_captured(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): they are CUDA's
FAKE_ENTRY(cuInit, unsigned) { return gpu().capabilities.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
FAKE_ENTRY(cuDriverGetVersion, int* version) { return give(version, gpu().version); }
// NVRTC asks for this, to reach the cache that it shares with the driver.
FAKE_ENTRY(cuGetExportTable, const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }
FAKE_ENTRY(cuGetErrorName, CUresult, const char** name) { return give(name, "CUDA_ERROR"); }
FAKE_ENTRY(cuGetErrorString, CUresult, const char** meaning) { return give(meaning, "of the fake driver"); }

FAKE_ENTRY(cuDeviceGetCount, int* count) { return give(count, gpu().capabilities.size()); }
FAKE_ENTRY(cuDeviceGet, CUdevice* device, int ordinal) { return give(device, ordinal); }
FAKE_ENTRY(cuDeviceTotalMem_v2, std::size_t* bytes, CUdevice) { return give(bytes, 1U << 30); }
FAKE_ENTRY(cuDeviceGetName, char* name, int room, CUdevice device) {
  ("Fake " + std::to_string(device)).copy(name, static_cast<std::size_t>(room));
  return CUDA_SUCCESS;
}
FAKE_ENTRY(cuDeviceGetAttribute, int* value, CUdevice_attribute which, CUdevice device) {
  const int capability = gpu().capabilities.at(static_cast<std::size_t>(device));
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, capability / 10);
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(value, capability % 10);
  if (which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) return give(value, gpu().multiprocessors);
  if (which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) return give(value, 96 << 10);
  return CUDA_ERROR_INVALID_VALUE;
}

FAKE_ENTRY(cuDevicePrimaryCtxGetState, CUdevice, unsigned*, int* is_active) { return give(is_active, 1); }
FAKE_ENTRY(cuDevicePrimaryCtxRetain, CUcontext* context, CUdevice) { return give(context, primary()); }
FAKE_ENTRY(cuDevicePrimaryCtxRelease_v2, CUdevice) { return CUDA_SUCCESS; }
FAKE_ENTRY(cuCtxGetCurrent, CUcontext* context) { return give(context, nullptr); }
FAKE_ENTRY(cuCtxPushCurrent_v2, CUcontext) { return CUDA_SUCCESS; }
FAKE_ENTRY(cuCtxPopCurrent_v2, CUcontext*) { return CUDA_SUCCESS; }
FAKE_ENTRY(cuCtxSynchronize) { return CUDA_SUCCESS; }

FAKE_ENTRY(cuMemAlloc_v2, void** pointer, std::size_t bytes) { return give(pointer, std::calloc(bytes, 1)); }
FAKE_ENTRY(cuMemHostAlloc, void** pointer, std::size_t bytes, unsigned) { return give(pointer, std::calloc(bytes, 1)); }
FAKE_ENTRY(cuMemFree_v2, CUdeviceptr pointer) { return release(bytes_at(pointer)); }
FAKE_ENTRY(cuMemFreeHost, void* pointer) { return release(pointer); }
FAKE_ENTRY(cuMemGetInfo_v2, std::size_t*, std::size_t*) { return CUDA_ERROR_NOT_SUPPORTED; }
FAKE_ENTRY(cuMemcpyHtoDAsync_v2, CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  std::memcpy(bytes_at(to), from, bytes);
  return work_on(stream);
}
FAKE_ENTRY(cuMemcpyDtoHAsync_v2, void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  std::memcpy(to, bytes_at(from), bytes);
  return work_on(stream);
}
FAKE_ENTRY(cuPointerGetAttributes, unsigned count, CUpointer_attribute* names, void** values, CUdeviceptr pointer) {
  const FakeGpu::Range* const range = gpu().range_of(bytes_at(pointer));
  for (unsigned at = 0; range != nullptr && at < count; ++at) {
    const auto answer = [&](CUpointer_attribute name, auto value) {
      if (names[at] == name) give(static_cast<decltype(value)*>(values[at]), value);
    };
    answer(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, pointer);
    answer(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_MEMORYTYPE_DEVICE);
    answer(CU_POINTER_ATTRIBUTE_CONTEXT, range->is_mapped_by_hand ? nullptr : primary());
    answer(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, range->start);
    answer(CU_POINTER_ATTRIBUTE_RANGE_SIZE, range->bytes);
  }
  return CUDA_SUCCESS;
}

FAKE_ENTRY(cuStreamCreate, CUstream* stream, unsigned) { return make_handle(stream); }
FAKE_ENTRY(cuStreamDestroy_v2, CUstream stream) { return release(stream); }
FAKE_ENTRY(cuThreadExchangeStreamCaptureMode, CUstreamCaptureMode*) { return CUDA_SUCCESS; }
FAKE_ENTRY(cuStreamGetCaptureInfo_v2, CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, void** graph,
           const CUgraphNode**, std::size_t*) {
  give(id, FakeGpu::kCaptureId);
  give(graph, &gpu());
  return ask_about_capture(stream, status);
}
FAKE_ENTRY(cuUserObjectCreate, void** object, void* data, CUhostFn destroy, unsigned references, unsigned flags) {
  return gpu().create_user_object(object, data, destroy, references, flags) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
FAKE_ENTRY(cuGraphRetainUserObject, CUgraph graph, void* object, unsigned references, unsigned flags) {
  return gpu().give_to_graph(graph, object, references, flags) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
FAKE_ENTRY(cuGraphGetNodes, CUgraph, FakeGpu::Range** nodes, std::size_t* count) {
  for (std::size_t at = 0; nodes != nullptr && at < *count; ++at) nodes[at] = &gpu().nodes.at(at);
  return give(count, gpu().nodes.size());
}
FAKE_ENTRY(cuGraphNodeGetType, FakeGpu::Range* node, CUgraphNodeType* type) {
  return give(type, node->bytes == 0 ? CU_GRAPH_NODE_TYPE_KERNEL : CU_GRAPH_NODE_TYPE_MEM_ALLOC);
}
FAKE_ENTRY(cuGraphMemAllocNodeGetParams, FakeGpu::Range* node, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  allocation->dptr = reinterpret_cast<CUdeviceptr>(node->start);
  allocation->bytesize = node->bytes;
  return node->bytes == 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

FAKE_ENTRY(cuEventCreate, CUevent* event, unsigned) { return make_handle(event); }
FAKE_ENTRY(cuEventDestroy_v2, CUevent event) { return release(event); }
FAKE_ENTRY(cuEventQuery, CUevent) { return CUDA_SUCCESS; }
FAKE_ENTRY(cuEventSynchronize, CUevent) { return CUDA_SUCCESS; }

FAKE_ENTRY(cuModuleLoadData, CUmodule* module, const char* image) {
  gpu().image = image;
  return make_handle(module);
}
FAKE_ENTRY(cuModuleUnload, CUmodule module) { return release(module); }
FAKE_ENTRY(cuModuleGetFunction, void** function, CUmodule module, const char*) { return give(function, module); }
FAKE_ENTRY(cuFuncGetAttribute, int* value, CUfunction_attribute, CUfunction) { return give(value, 1024); }
FAKE_ENTRY(cuFuncSetAttribute, CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
FAKE_ENTRY(cuOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, CUfunction, int, std::size_t) {
  return give(blocks, 2);
}

FAKE_ENTRY(cuMemsetD8Async, CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream stream) {
  std::memset(bytes_at(to), value, bytes);
  return work_on(stream);
}
FAKE_ENTRY(cuStreamGetCtx, CUstream, CUcontext* context) { return give(context, primary()); }
FAKE_ENTRY(cuStreamSynchronize, CUstream stream) { return work_on(stream); }
FAKE_ENTRY(cuStreamWaitEvent, CUstream stream, CUevent, unsigned) { return work_on(stream); }
FAKE_ENTRY(cuStreamIsCapturing, CUstream stream, CUstreamCaptureStatus* status) {
  return ask_about_capture(stream, status);
}
FAKE_ENTRY(cuEventRecord, CUevent, CUstream stream) { return work_on(stream); }
FAKE_ENTRY(cuEventElapsedTime, float* milliseconds, CUevent, CUevent) { return give(milliseconds, 250); }

#if FAKE_VERSION >= 11080
FAKE_ENTRY(cuLaunchKernelEx, const CUlaunchConfig* config, CUfunction, void**, void**) {
  gpu().note_launch(config->gridDimX, config->sharedMemBytes);
  return work_on(config->hStream);
}
#endif

// What later headers make of some plain names. These fail, so that a test on any driver shows a call to one.
#if FAKE_VERSION >= 12080
FAKE_ENTRY(cuStreamGetCaptureInfo_v3) { return CUDA_ERROR_NOT_SUPPORTED; }
FAKE_ENTRY(cuEventElapsedTime_v2) { return CUDA_ERROR_NOT_SUPPORTED; }
#endif
#if FAKE_VERSION >= 13000
FAKE_ENTRY(cuCtxSynchronize_v2) { return CUDA_ERROR_NOT_SUPPORTED; }
#endif
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
