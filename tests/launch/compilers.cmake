# Finds the compilers, besides the project's, that build these tests. Each of `gxx`, `clangxx`, `nvcc` and `hipcc` is
# false, or a command that compiles C++20 with the warnings on. CMake's own support for CUDA and HIP takes neither
# NVIDIA's wheels nor Debian's hipcc.
#
# COMPILER_strict makes warnings errors. COMPILER_object and COMPILER_module choose what a device compiler writes.

set(common -std=c++20 -I${PROJECT_SOURCE_DIR}/core/include)
set(warnings -Wall -Wextra -Wconversion -Wshadow)

file(GLOB wheels ${PROJECT_SOURCE_DIR}/.deps/nvcc/lib/python*/site-packages/nvidia/*)
find_program(gxx g++ NO_CACHE)
find_program(clangxx clang++ NO_CACHE)
find_program(nvcc nvcc NO_CACHE PATH_SUFFIXES bin
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda ${wheels})
if(TARGET Sdk::hip AND UPSWEEP_HIP_PLATFORM STREQUAL "AMD")
  find_program(hipcc hipcc NO_CACHE PATH_SUFFIXES bin HINTS ${ROCM_PATH} ENV ROCM_PATH /opt/rocm)
endif()

foreach(host gxx clangxx)
  if(${host})
    list(APPEND ${host} ${common} ${warnings})
    set(${host}_strict -Werror)
  endif()
endforeach()

if(nvcc)
  file(REAL_PATH ${nvcc} real_nvcc)
  get_filename_component(cuda_root ${real_nvcc}/../.. ABSOLUTE)
  find_library(cudart libcudart_static.a HINTS ${cuda_root} /usr/local/cuda PATH_SUFFIXES lib64 lib NO_CACHE)
  find_path(cuda_include cuda.h HINTS ${cuda_root} /usr/local/cuda PATH_SUFFIXES include NO_CACHE)
  list(JOIN warnings , host_warnings)
  # Code for the H100, and PTX for the driver to compile for any other GPU from Turing on.
  list(APPEND nvcc ${common} -x cu --extended-lambda -arch=compute_75 -code=sm_90,compute_75 -Xcompiler=${host_warnings})
  set(nvcc_strict -Werror=all-warnings -Xcompiler=-Werror)
  set(nvcc_object -c -Xcompiler=-fPIC)
  set(nvcc_module -fatbin)
  if(NOT cudart OR NOT cuda_include)
    message(STATUS "Launch tests: nvcc is left out, for want of libcudart_static.a or cuda.h")
    set(nvcc NOTFOUND)
  endif()
endif()

if(hipcc)
  list(APPEND hipcc ${common} -x hip ${warnings})
  set(hipcc_strict -Werror)
  set(hipcc_object -c -fPIC -O0)
  set(hipcc_module --genco)
  # Left to itself, hipcc compiles for the machine's own GPUs.
  if(NOT EXISTS /dev/kfd)
    list(APPEND hipcc --offload-arch=gfx90a)
  endif()
endif()

# An nvcc that is too old for C++20, or for the machine's g++, must not stop the other tests from building.
if(nvcc)
  execute_process(COMMAND ${nvcc} -E -include upsweep/compiler.hpp /dev/null
    RESULT_VARIABLE status ERROR_VARIABLE errors OUTPUT_QUIET)
  if(NOT status EQUAL 0)
    message(STATUS "Launch tests: nvcc is left out, as it fails with: ${errors}")
    set(nvcc NOTFOUND)
  endif()
endif()

# upsweep_compile(COMPILER SOURCE OUTPUT FLAG...) makes OUTPUT in the current binary folder.
function(upsweep_compile compiler source output)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${output})
  if(UPSWEEP_WERROR)
    set(strict ${${compiler}_strict})
  endif()
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/include/* ${CMAKE_CURRENT_SOURCE_DIR}/*.hpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${${compiler}} ${strict} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
    DEPENDS ${source} ${headers} ../conformance/support/harness.hpp VERBATIM)
endfunction()
