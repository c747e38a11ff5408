# The vendors' real compilers that the tests can choose among at run time. Each variable is false if its part is absent.
#
#   nvrtc12, nvrtc13   those libraries
#   hiprtc5            the library that holds hipRTC in the machine's own ROCm, if that is ROCm 5
#   hiprtc6            the same in UPSWEEP_ROCM6_PREFIX; rocm6_environment is what a process needs to load it

file(GLOB wheels ${PROJECT_SOURCE_DIR}/.deps/*/lib/python3.*/site-packages/nvidia/*)
foreach(major 12 13)
  find_library(nvrtc${major} libnvrtc.so.${major} HINTS ${named_cuda_roots} /usr/local/cuda ${wheels}
    PATH_SUFFIXES lib64 lib NO_CACHE)
endforeach()

find_library(hiprtc5 NAMES libhiprtc.so.5 libamdhip64.so.5 HINTS ${ROCM_PATH} ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib
  NO_CACHE)

set(rocm6_environment LD_PRELOAD=)
if(UPSWEEP_ROCM6_PREFIX AND EXISTS ${UPSWEEP_ROCM6_PREFIX}/lib/libhiprtc.so.6)
  set(hiprtc6 ${UPSWEEP_ROCM6_PREFIX}/lib/libhiprtc.so.6)
  # The libraries from conda-forge need the newer C++ library that comes with them.
  file(GLOB cxx_library ${UPSWEEP_ROCM6_PREFIX}/lib/libstdc++.so.6)
  set(rocm6_environment LD_PRELOAD=${cxx_library})
endif()
