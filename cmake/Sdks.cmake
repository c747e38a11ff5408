# Finds the vendors' SDKs, and says which backends they allow. Each target exists only where its parts are found:
#
#   Sdk::nvrtc        NVRTC, from the CUDA toolkit or from NVIDIA's wheels in .deps/cuda
#   Sdk::cuda_driver  cuda.h and libcuda, from the driver or the toolkit's stub
#   Sdk::hip          the HIP runtime and hipRTC, on the platform that UPSWEEP_HIP_PLATFORM names
#   Sdk::opencl       the OpenCL headers and the ICD loader
#
# UPSWEEP_NVCC is the toolkit's nvcc, if there is one. No backend needs it.
#
# CUDAToolkit_ROOT and ROCM_PATH name an SDK in an unusual place. Nothing is cached, so a new SDK is seen at once.

# Declares a cache variable that takes one of a few words, in any letter case. The first is the default.
function(upsweep_choice name help)
  set(${name} ${ARGV2} CACHE STRING "${help}")
  set_property(CACHE ${name} PROPERTY STRINGS ${ARGN})
  string(TOUPPER "${${name}}" value)
  string(TOUPPER "${ARGN}" choices)
  if(NOT value IN_LIST choices)
    list(JOIN ARGN ", " choices)
    message(FATAL_ERROR "${name} is '${${name}}', but must be one of: ${choices}")
  endif()
  set(${name} ${value} PARENT_SCOPE)
endfunction()

upsweep_choice(UPSWEEP_CUDA "Build the CUDA backend" AUTO ON OFF)
upsweep_choice(UPSWEEP_HIP "Build the HIP backend" AUTO ON OFF)
upsweep_choice(UPSWEEP_OPENCL "Build the OpenCL backend" AUTO ON OFF)
upsweep_choice(UPSWEEP_HIP_PLATFORM "The GPUs that the HIP backend drives" amd nvidia)
set(UPSWEEP_ROCM6_PREFIX "" CACHE PATH "ROCm 6 libraries, with which the tests compile kernels for newer AMD GPUs")

# upsweep_find(path|library VARIABLE NAME ...) sets VARIABLE, and adds NAME to the list `missing` if it is not found.
macro(upsweep_find kind variable name)
  cmake_language(CALL find_${kind} ${variable} NAMES ${name} ${ARGN} NO_CACHE)
  if(NOT ${variable})
    list(APPEND missing ${name})
  endif()
endmacro()

# Reports one backend, from its option and the list `missing`.
function(upsweep_report backend found remedy)
  string(TOUPPER "UPSWEEP_${backend}" option)
  list(JOIN missing ", " missing)
  if(${option} STREQUAL "OFF")
    message(STATUS "  ${backend}: not built, as ${option} is OFF")
  elseif(NOT missing)
    message(STATUS "  ${backend}: built, with ${found}")
  elseif(${option} STREQUAL "ON")
    message(FATAL_ERROR "${option} is ON, but these were not found: ${missing}. To get them, ${remedy}.")
  else()
    message(STATUS "  ${backend}: not built, for want of ${missing} (${remedy})")
  endif()
endfunction()

function(upsweep_import name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "INCLUDES;LIBRARIES;DEFINITIONS;OPTIONS")
  add_library(Sdk::${name} INTERFACE IMPORTED)
  target_include_directories(Sdk::${name} INTERFACE ${arg_INCLUDES})
  target_link_libraries(Sdk::${name} INTERFACE ${arg_LIBRARIES})
  target_compile_definitions(Sdk::${name} INTERFACE ${arg_DEFINITIONS})
  target_link_options(Sdk::${name} INTERFACE ${arg_OPTIONS})
endfunction()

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

function(upsweep_find_opencl)
  set(missing "")
  if(NOT UPSWEEP_OPENCL STREQUAL "OFF")
    upsweep_find(path UPSWEEP_OPENCL_INCLUDE CL/cl.h)
    upsweep_find(library UPSWEEP_OPENCL_LIBRARY libOpenCL.so)
    if(NOT missing)
      upsweep_import(opencl INCLUDES ${UPSWEEP_OPENCL_INCLUDE} LIBRARIES ${UPSWEEP_OPENCL_LIBRARY})
    endif()
  endif()
  upsweep_report(opencl "${UPSWEEP_OPENCL_LIBRARY}" "install ocl-icd-opencl-dev")
endfunction()

message(STATUS "Upsweep's backends:")
upsweep_find_cuda()
upsweep_find_hip()
upsweep_find_opencl()
message(STATUS "  cpu: built, as always")
