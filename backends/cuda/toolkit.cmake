# UPSWEEP_NVCC is the toolkit's nvcc, if there is one. No backend needs it. CUDAToolkit_ROOT names a toolkit in an
# unusual place.

set(named_cuda_roots ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
find_program(UPSWEEP_NVCC nvcc HINTS ${named_cuda_roots} PATHS /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)

# Finds what the CUDA backend and HIP's NVIDIA platform both need, and leaves its variables to the caller.
macro(upsweep_find_cuda_parts)
  set(cuda_roots ${named_cuda_roots})
  if(UPSWEEP_NVCC)
    file(REAL_PATH ${UPSWEEP_NVCC} nvcc)
    get_filename_component(nvcc_root ${nvcc}/../.. ABSOLUTE)
    list(APPEND cuda_roots ${nvcc_root})
  endif()
  file(GLOB wheels ${PROJECT_SOURCE_DIR}/.deps/cuda/lib/python*/site-packages/nvidia/*)
  list(APPEND cuda_roots /usr/local/cuda ${wheels})

  set(missing "")
  upsweep_find(path UPSWEEP_NVRTC_INCLUDE nvrtc.h HINTS ${cuda_roots} PATH_SUFFIXES include)
  # Wheels and drivers have no unversioned link.
  upsweep_find(library UPSWEEP_NVRTC_LIBRARY libnvrtc.so libnvrtc.so.13 libnvrtc.so.12 NAMES_PER_DIR
    HINTS ${cuda_roots} PATH_SUFFIXES lib64 lib)
  upsweep_find(path UPSWEEP_CUDA_INCLUDE cuda.h HINTS ${cuda_roots} PATH_SUFFIXES include)
  upsweep_find(library UPSWEEP_CUDA_LIBRARY libcuda.so libcuda.so.1
    HINTS ${cuda_roots} PATH_SUFFIXES lib64/stubs lib/stubs stubs)

  if(UPSWEEP_CUDA_LIBRARY AND NOT TARGET Sdk::libcuda)
    # Declared static only so that CMake keeps its folder out of every RUNPATH, where a stub would hide the driver.
    add_library(Sdk::libcuda STATIC IMPORTED)
    set_target_properties(Sdk::libcuda PROPERTIES IMPORTED_LOCATION ${UPSWEEP_CUDA_LIBRARY})
  endif()
  # NVRTC 13.0 opens its builtins library by bare name. That search inherits our RPATH, but would not our RUNPATH.
  set(nvrtc_options LINKER:--disable-new-dtags)
  if(UPSWEEP_NVRTC_LIBRARY MATCHES "^(.*/\\.deps/cuda/.*)/[^/]+$")
    set(UPSWEEP_WHEEL_RUNPATH ${CMAKE_MATCH_1} PARENT_SCOPE)
  endif()
endmacro()
