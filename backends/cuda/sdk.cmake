# Each target exists only where its parts are found:
#
#   Sdk::nvrtc        NVRTC, from the CUDA toolkit or from NVIDIA's wheels in .deps/cuda
#   Sdk::cuda_driver  cuda.h and libcuda, from the driver or the toolkit's stub

include(${CMAKE_CURRENT_LIST_DIR}/toolkit.cmake)

function(upsweep_find_cuda)
  if(NOT UPSWEEP_CUDA STREQUAL "OFF")
    upsweep_find_cuda_parts()
    if(UPSWEEP_NVRTC_INCLUDE AND UPSWEEP_NVRTC_LIBRARY)
      upsweep_import(nvrtc INCLUDES ${UPSWEEP_NVRTC_INCLUDE} LIBRARIES ${UPSWEEP_NVRTC_LIBRARY}
        OPTIONS ${nvrtc_options})
    endif()
    if(UPSWEEP_CUDA_INCLUDE AND UPSWEEP_CUDA_LIBRARY)
      upsweep_import(cuda_driver INCLUDES ${UPSWEEP_CUDA_INCLUDE} LIBRARIES Sdk::libcuda)
    endif()
  endif()
  upsweep_report(cuda "${UPSWEEP_NVRTC_LIBRARY} and ${UPSWEEP_CUDA_LIBRARY}"
    "install the CUDA toolkit, or install NVIDIA's driver and run scripts/demo")
endfunction()

upsweep_find_cuda()
