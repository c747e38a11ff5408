// The entry points of HIP's runtime and of hipRTC. On AMD they are found at run time. Their signatures, and the values
// that Upsweep passes, are the same in ROCm 5, 6 and 7, so any of their headers describes them. On NVIDIA they are the
// inline functions of HIP's headers.
#pragma once

// clang-format off: the runtime's header comes first
#include "hip/runtime.hpp"
#include <hip/hiprtc.h>
// clang-format on

#include "gpu/library.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): `member` is being declared
#ifdef __HIP_PLATFORM_NVIDIA__
#define UPSWEEP_HIP_ENTRY(member, name) decltype(&(name)) member = &(name)
#else
#define UPSWEEP_HIP_ENTRY(member, name) decltype(&(name)) member = library.find(#name)
#endif
// NOLINTEND(bugprone-macro-parentheses)

namespace upsweep::hip {

/// hipDeviceProp_t as ROCm 5 has it. Later releases keep this layout for the symbol with no suffix, and their headers
/// map the name to another symbol and another struct.
struct alignas(8) FirstProperties {
  char before[396];
  char architecture[256];
  char after[140];
};

struct Runtime {
#ifndef __HIP_PLATFORM_NVIDIA__
  gpu::Library library;

  UPSWEEP_HIP_ENTRY(stream_device, hipGetStreamDeviceId);
  UPSWEEP_HIP_ENTRY(pointer_attributes, hipPointerGetAttributes);
  UPSWEEP_HIP_ENTRY(address_range, hipMemGetAddressRange);
  UPSWEEP_HIP_ENTRY(exchange_mode, hipThreadExchangeStreamCaptureMode);
  UPSWEEP_HIP_ENTRY(is_capturing, hipStreamIsCapturing);
  UPSWEEP_HIP_ENTRY(capture_info, hipStreamGetCaptureInfo_v2);
  hipError_t (*properties)(FirstProperties*, int) = library.find("hipGetDeviceProperties");
  // From ROCm 5.3.
  hipError_t (*create_user_object)(void**, void*, void (*)(void*), unsigned,
                                   unsigned) = library.find_optional("hipUserObjectCreate");
  hipError_t (*give_to_graph)(hipGraph_t, void*, unsigned,
                              unsigned) = library.find_optional("hipGraphRetainUserObject");
#endif

  UPSWEEP_HIP_ENTRY(init, hipInit);
  UPSWEEP_HIP_ENTRY(version, hipRuntimeGetVersion);
  UPSWEEP_HIP_ENTRY(error_name, hipGetErrorName);
  UPSWEEP_HIP_ENTRY(error_meaning, hipGetErrorString);
  UPSWEEP_HIP_ENTRY(take_last_error, hipGetLastError);

  UPSWEEP_HIP_ENTRY(count_devices, hipGetDeviceCount);
  UPSWEEP_HIP_ENTRY(get_device, hipDeviceGet);
  UPSWEEP_HIP_ENTRY(device_attribute, hipDeviceGetAttribute);
  UPSWEEP_HIP_ENTRY(device_name, hipDeviceGetName);
  UPSWEEP_HIP_ENTRY(device_memory, hipDeviceTotalMem);
  UPSWEEP_HIP_ENTRY(current_device, hipGetDevice);
  UPSWEEP_HIP_ENTRY(set_device, hipSetDevice);
  UPSWEEP_HIP_ENTRY(await_device, hipDeviceSynchronize);

  UPSWEEP_HIP_ENTRY(allocate, hipMalloc);
  UPSWEEP_HIP_ENTRY(free, hipFree);
  UPSWEEP_HIP_ENTRY(allocate_pinned, hipHostMalloc);
  UPSWEEP_HIP_ENTRY(free_pinned, hipHostFree);
  UPSWEEP_HIP_ENTRY(memory_info, hipMemGetInfo);
  UPSWEEP_HIP_ENTRY(copy, hipMemcpyAsync);
  UPSWEEP_HIP_ENTRY(fill, hipMemsetAsync);

  UPSWEEP_HIP_ENTRY(create_stream, hipStreamCreateWithFlags);
  UPSWEEP_HIP_ENTRY(destroy_stream, hipStreamDestroy);
  UPSWEEP_HIP_ENTRY(await_stream, hipStreamSynchronize);
  UPSWEEP_HIP_ENTRY(stream_wait_event, hipStreamWaitEvent);

  UPSWEEP_HIP_ENTRY(create_event, hipEventCreateWithFlags);
  UPSWEEP_HIP_ENTRY(destroy_event, hipEventDestroy);
  UPSWEEP_HIP_ENTRY(record_event, hipEventRecord);
  UPSWEEP_HIP_ENTRY(query_event, hipEventQuery);
  UPSWEEP_HIP_ENTRY(await_event, hipEventSynchronize);
  UPSWEEP_HIP_ENTRY(elapsed_time, hipEventElapsedTime);

  UPSWEEP_HIP_ENTRY(load_module, hipModuleLoadData);
  UPSWEEP_HIP_ENTRY(unload_module, hipModuleUnload);
  UPSWEEP_HIP_ENTRY(get_function, hipModuleGetFunction);
  UPSWEEP_HIP_ENTRY(function_attribute, hipFuncGetAttribute);
  UPSWEEP_HIP_ENTRY(occupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor);
  UPSWEEP_HIP_ENTRY(launch, hipModuleLaunchKernel);
};

struct Hiprtc {
  using Program = hiprtcProgram;
  static constexpr auto kName = "hipRTC";
  static constexpr auto kSuccess = HIPRTC_SUCCESS;
  static constexpr auto kOutOfMemory = HIPRTC_ERROR_OUT_OF_MEMORY;

#ifndef __HIP_PLATFORM_NVIDIA__
  gpu::Library library;
#endif

  UPSWEEP_HIP_ENTRY(explain, hiprtcGetErrorString);
  UPSWEEP_HIP_ENTRY(version, hiprtcVersion);
  UPSWEEP_HIP_ENTRY(create, hiprtcCreateProgram);
  UPSWEEP_HIP_ENTRY(destroy, hiprtcDestroyProgram);
  UPSWEEP_HIP_ENTRY(compile, hiprtcCompileProgram);
  UPSWEEP_HIP_ENTRY(log_size, hiprtcGetProgramLogSize);
  UPSWEEP_HIP_ENTRY(log, hiprtcGetProgramLog);
  UPSWEEP_HIP_ENTRY(code_size, hiprtcGetCodeSize);
  UPSWEEP_HIP_ENTRY(code, hiprtcGetCode);
};

/// These two load their library at the first call, or throw `no_device`.
const Runtime& runtime();
const Hiprtc& hiprtc();

}  // namespace upsweep::hip

#undef UPSWEEP_HIP_ENTRY
