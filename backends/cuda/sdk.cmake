# Each target exists only where its parts are found:
#
#   Sdk::cuda_headers  cuda.h and nvrtc.h, from the CUDA toolkit or from NVIDIA's wheels in .deps/cuda
#   Sdk::cuda_driver   for tests that link the driver: cuda.h and libcuda, from the driver or the toolkit's stub
#
# UPSWEEP_CUDA_WHEELS is the wheels' folder, if the headers are theirs.

include(${CMAKE_CURRENT_LIST_DIR}/toolkit.cmake)

function(upsweep_find_cuda)
  if(NOT UPSWEEP_CUDA STREQUAL "OFF")
    upsweep_find_cuda_parts()
    if(NOT missing)
      upsweep_import(cuda_headers INCLUDES ${UPSWEEP_CUDA_INCLUDE} ${UPSWEEP_NVRTC_INCLUDE})
    endif()
    if(UPSWEEP_CUDA_INCLUDE AND TARGET Sdk::libcuda)
      upsweep_import(cuda_driver INCLUDES ${UPSWEEP_CUDA_INCLUDE} LIBRARIES Sdk::libcuda)
    endif()
    if(UPSWEEP_NVRTC_INCLUDE MATCHES "^(.*/\\.deps/cuda/.*/nvidia)/")
      set(UPSWEEP_CUDA_WHEELS ${CMAKE_MATCH_1} PARENT_SCOPE)
    endif()
  endif()
  upsweep_report(cuda "the headers in ${UPSWEEP_CUDA_INCLUDE}"
    "install the CUDA toolkit, or install NVIDIA's driver and run scripts/demo")
endfunction()

upsweep_find_cuda()
