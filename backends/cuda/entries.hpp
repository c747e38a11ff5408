// The entry points of CUDA's driver, as CUDA 12.0 has them. A later cuda.h maps some plain names to symbols that such a
// driver lacks, so each is bound by its own symbol, and takes its type from cudaTypedefs.h.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include "gpu/library.hpp"

namespace upsweep::cuda {

/// What even a driver that is too old has: enough to learn that it is.
struct DriverBasics {
  gpu::Library library;

  PFN_cuInit_v2000 init = library.find("cuInit");
  PFN_cuDriverGetVersion_v2020 version = library.find("cuDriverGetVersion");
  PFN_cuDeviceGetCount_v2000 count_devices = library.find("cuDeviceGetCount");
  PFN_cuGetErrorName_v6000 error_name = library.find("cuGetErrorName");
  PFN_cuGetErrorString_v6000 error_meaning = library.find("cuGetErrorString");
};

struct Driver : DriverBasics {
  PFN_cuDeviceGet_v2000 get_device = library.find("cuDeviceGet");
  PFN_cuDeviceGetAttribute_v2000 device_attribute = library.find("cuDeviceGetAttribute");
  PFN_cuDeviceGetName_v2000 device_name = library.find("cuDeviceGetName");
  PFN_cuDeviceTotalMem_v3020 device_memory = library.find("cuDeviceTotalMem_v2");

  PFN_cuDevicePrimaryCtxGetState_v7000 primary_state = library.find("cuDevicePrimaryCtxGetState");
  PFN_cuDevicePrimaryCtxRetain_v7000 retain_primary = library.find("cuDevicePrimaryCtxRetain");
  PFN_cuDevicePrimaryCtxRelease_v11000 release_primary = library.find("cuDevicePrimaryCtxRelease_v2");
  PFN_cuCtxGetCurrent_v4000 current_context = library.find("cuCtxGetCurrent");
  PFN_cuCtxPushCurrent_v4000 push_context = library.find("cuCtxPushCurrent_v2");
  PFN_cuCtxPopCurrent_v4000 pop_context = library.find("cuCtxPopCurrent_v2");
  PFN_cuCtxSynchronize_v2000 await_device = library.find("cuCtxSynchronize");

  PFN_cuMemAlloc_v3020 allocate = library.find("cuMemAlloc_v2");
  PFN_cuMemFree_v3020 free = library.find("cuMemFree_v2");
  PFN_cuMemHostAlloc_v2020 allocate_pinned = library.find("cuMemHostAlloc");
  PFN_cuMemFreeHost_v2000 free_pinned = library.find("cuMemFreeHost");
  PFN_cuMemGetInfo_v3020 memory_info = library.find("cuMemGetInfo_v2");
  PFN_cuPointerGetAttributes_v7000 pointer_attributes = library.find("cuPointerGetAttributes");
  PFN_cuMemcpyHtoDAsync_v3020 copy_to_device = library.find("cuMemcpyHtoDAsync_v2");
  PFN_cuMemcpyDtoHAsync_v3020 copy_to_host = library.find("cuMemcpyDtoHAsync_v2");
  PFN_cuMemsetD8Async_v3020 fill = library.find("cuMemsetD8Async");

  PFN_cuStreamCreate_v2000 create_stream = library.find("cuStreamCreate");
  PFN_cuStreamDestroy_v4000 destroy_stream = library.find("cuStreamDestroy_v2");
  PFN_cuStreamGetCtx_v9020 stream_context = library.find("cuStreamGetCtx");
  PFN_cuStreamSynchronize_v2000 await_stream = library.find("cuStreamSynchronize");
  PFN_cuStreamWaitEvent_v3020 stream_wait_event = library.find("cuStreamWaitEvent");

  PFN_cuThreadExchangeStreamCaptureMode_v10010 exchange_mode = library.find("cuThreadExchangeStreamCaptureMode");
  PFN_cuStreamIsCapturing_v10000 is_capturing = library.find("cuStreamIsCapturing");
  PFN_cuStreamGetCaptureInfo_v11030 capture_info = library.find("cuStreamGetCaptureInfo_v2");
  PFN_cuUserObjectCreate_v11030 create_user_object = library.find("cuUserObjectCreate");
  PFN_cuGraphRetainUserObject_v11030 give_to_graph = library.find("cuGraphRetainUserObject");
  PFN_cuGraphGetNodes_v10000 graph_nodes = library.find("cuGraphGetNodes");
  PFN_cuGraphNodeGetType_v10000 node_type = library.find("cuGraphNodeGetType");
  PFN_cuGraphMemAllocNodeGetParams_v11040 node_allocation = library.find("cuGraphMemAllocNodeGetParams");

  PFN_cuEventCreate_v2000 create_event = library.find("cuEventCreate");
  PFN_cuEventDestroy_v4000 destroy_event = library.find("cuEventDestroy_v2");
  PFN_cuEventRecord_v2000 record_event = library.find("cuEventRecord");
  PFN_cuEventQuery_v2000 query_event = library.find("cuEventQuery");
  PFN_cuEventSynchronize_v2000 await_event = library.find("cuEventSynchronize");
  PFN_cuEventElapsedTime_v2000 elapsed_time = library.find("cuEventElapsedTime");

  PFN_cuModuleLoadData_v2000 load_module = library.find("cuModuleLoadData");
  PFN_cuModuleUnload_v2000 unload_module = library.find("cuModuleUnload");
  PFN_cuModuleGetFunction_v2000 get_function = library.find("cuModuleGetFunction");
  PFN_cuFuncGetAttribute_v2020 function_attribute = library.find("cuFuncGetAttribute");
  PFN_cuFuncSetAttribute_v9000 set_function_attribute = library.find("cuFuncSetAttribute");
  PFN_cuOccupancyMaxActiveBlocksPerMultiprocessor_v6050 occupancy =
      library.find("cuOccupancyMaxActiveBlocksPerMultiprocessor");
  PFN_cuLaunchKernelEx_v11060 launch = library.find("cuLaunchKernelEx");
};

/// These two load the driver at their first call, or throw `no_device`.
const DriverBasics& driver_basics();
const Driver& driver();

}  // namespace upsweep::cuda
