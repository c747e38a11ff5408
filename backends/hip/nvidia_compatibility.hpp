// HIP 5 wraps all of CUDA 11 in inline functions, some of which name things that CUDA has since dropped. This declares
// enough for those to compile. Upsweep calls none of them, so nothing here has a definition.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <hip/hip_version.h>

// HIP's header uses these without including them.
#include <climits>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
#if HIP_VERSION_MAJOR < 6 && CUDA_VERSION >= 12000
struct textureReference;
cudaError_t cudaBindTexture(...);
cudaError_t cudaBindTexture2D(...);
cudaError_t cudaGetTextureAlignmentOffset(...);
#endif

#if HIP_VERSION_MAJOR < 7 && CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext*, unsigned, CUdevice);
cudaError_t cudaLaunchCooperativeKernelMultiDevice(...);
cudaError_t cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, int);
cudaError_t cudaMemPrefetchAsync(const void*, size_t, int, cudaStream_t);

struct PropertiesOfCuda12 : cudaDeviceProp {
  int clockRate;
  int computeMode;
  int cooperativeMultiDeviceLaunch;
  int kernelExecTimeoutEnabled;
  int memoryClockRate;
};
#define cudaDeviceProp PropertiesOfCuda12
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrReserved96
#endif
// NOLINTEND(readability-identifier-naming)
