# Sdk::hip is the HIP runtime and hipRTC, on the platform that UPSWEEP_HIP_PLATFORM names, if they are found.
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
    if(NOT missing)
      upsweep_import(hip DEFINITIONS __HIP_PLATFORM_NVIDIA__ OPTIONS ${nvrtc_options}
        INCLUDES ${UPSWEEP_HIP_INCLUDE} ${UPSWEEP_CUDA_INCLUDE} ${UPSWEEP_NVRTC_INCLUDE}
        LIBRARIES ${UPSWEEP_CUDART_LIBRARY} ${UPSWEEP_NVRTC_LIBRARY} Sdk::libcuda ${CMAKE_DL_LIBS} rt pthread)
    endif()
    set(found "HIP's NVIDIA platform and ${UPSWEEP_NVRTC_LIBRARY}")
    set(remedy "install libamdhip64-dev and the CUDA toolkit")
  else()
    upsweep_find(path UPSWEEP_HIP_INCLUDE hip/hiprtc.h HINTS ${rocm_roots} PATH_SUFFIXES include)
    upsweep_find(library UPSWEEP_HIP_LIBRARY libamdhip64.so HINTS ${rocm_roots} PATH_SUFFIXES lib)
    if(NOT missing)
      upsweep_import(hip DEFINITIONS __HIP_PLATFORM_AMD__
        INCLUDES ${UPSWEEP_HIP_INCLUDE} LIBRARIES ${UPSWEEP_HIP_LIBRARY})
      # Early ROCm 5 has hipRTC inside the runtime. Later ones have it beside.
      cmake_path(REPLACE_FILENAME UPSWEEP_HIP_LIBRARY libhiprtc.so OUTPUT_VARIABLE hiprtc)
      if(EXISTS ${hiprtc})
        target_link_libraries(Sdk::hip INTERFACE ${hiprtc})
      endif()
    endif()
    set(found ${UPSWEEP_HIP_LIBRARY})
  endif()
  upsweep_report(hip "${found}" "${remedy}")
endfunction()

upsweep_find_hip()
