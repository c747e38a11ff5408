# Each target exists only where its parts are found, for the platform that UPSWEEP_HIP_PLATFORM names:
#
#   Sdk::hip_headers  the headers of the HIP runtime and hipRTC
#   Sdk::hip          those and the runtime to link, for tests and for the NVIDIA platform
#
# ROCM_PATH names a ROCm in an unusual place.

include(${CMAKE_CURRENT_LIST_DIR}/../cuda/toolkit.cmake)

upsweep_choice(UPSWEEP_HIP_PLATFORM "The GPUs that the HIP backend drives" amd nvidia)
set(UPSWEEP_ROCM6_PREFIX "" CACHE PATH "ROCm 6 libraries, with which the tests compile kernels for newer AMD GPUs")

function(upsweep_find_hip)
  set(rocm_roots ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm)
  set(remedy "install ROCm, or libamdhip64-dev and hipcc")
  set(missing "")
  if(UPSWEEP_HIP STREQUAL "OFF")
    # There is nothing to look for.
  elseif(UPSWEEP_HIP_PLATFORM STREQUAL "NVIDIA")
    upsweep_find_cuda_parts()
    upsweep_find(path UPSWEEP_HIP_INCLUDE hip/nvidia_detail/nvidia_hiprtc.h HINTS ${rocm_roots} PATH_SUFFIXES include)
    upsweep_find(library UPSWEEP_CUDART_LIBRARY libcudart_static.a HINTS ${cuda_roots} PATH_SUFFIXES lib64 lib)
    # Wheels have no unversioned link.
    upsweep_find(library UPSWEEP_NVRTC_LIBRARY libnvrtc.so libnvrtc.so.13 libnvrtc.so.12 NAMES_PER_DIR
      HINTS ${cuda_roots} PATH_SUFFIXES lib64 lib)
    if(NOT TARGET Sdk::libcuda)
      list(APPEND missing libcuda.so)
    endif()
    if(NOT missing)
      upsweep_import(hip_headers DEFINITIONS __HIP_PLATFORM_NVIDIA__
        INCLUDES ${UPSWEEP_HIP_INCLUDE} ${UPSWEEP_CUDA_INCLUDE} ${UPSWEEP_NVRTC_INCLUDE})
      # NVRTC 13.0 opens its builtins library by bare name. That search inherits our RPATH, but would not our RUNPATH.
      upsweep_import(hip OPTIONS LINKER:--disable-new-dtags LIBRARIES Sdk::hip_headers
        ${UPSWEEP_CUDART_LIBRARY} ${UPSWEEP_NVRTC_LIBRARY} Sdk::libcuda ${CMAKE_DL_LIBS} rt pthread)
    endif()
    set(found "HIP's NVIDIA platform and ${UPSWEEP_NVRTC_LIBRARY}")
    set(remedy "install libamdhip64-dev and the CUDA toolkit")
  else()
    upsweep_find(path UPSWEEP_HIP_INCLUDE hip/hiprtc.h HINTS ${rocm_roots} PATH_SUFFIXES include)
    find_library(UPSWEEP_HIP_LIBRARY libamdhip64.so HINTS ${rocm_roots} PATH_SUFFIXES lib NO_CACHE)
    if(NOT missing)
      upsweep_import(hip_headers DEFINITIONS __HIP_PLATFORM_AMD__ INCLUDES ${UPSWEEP_HIP_INCLUDE})
      if(UPSWEEP_HIP_LIBRARY)
        upsweep_import(hip LIBRARIES Sdk::hip_headers ${UPSWEEP_HIP_LIBRARY})
      endif()
    endif()
    set(found "the headers in ${UPSWEEP_HIP_INCLUDE}")
  endif()
  upsweep_report(hip "${found}" "${remedy}")
endfunction()

upsweep_find_hip()
