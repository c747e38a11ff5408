# CUDA C++ for the tests and the benchmark, in two forms:
#
#   nvcc                 false, or a command that compiles against the public headers, with `cudart` and `cuda_include`
#   CMAKE_CUDA_COMPILER  false, or CMake's own CUDA language is enabled, with Thrust and CUB
#
# The first also takes the nvcc of NVIDIA's wheels in .deps/nvcc. The second needs a whole toolkit.

function(upsweep_make_nvcc_command)
  set(nvcc NOTFOUND PARENT_SCOPE)
  set(program ${UPSWEEP_NVCC})
  if(NOT program)
    file(GLOB program ${PROJECT_SOURCE_DIR}/.deps/nvcc/lib/python3.*/site-packages/nvidia/*/bin/nvcc)
  endif()
  if(NOT program)
    return()
  endif()

  file(REAL_PATH ${program} real_program)
  get_filename_component(root ${real_program}/../.. ABSOLUTE)
  find_library(cudart libcudart_static.a HINTS ${root} /usr/local/cuda PATH_SUFFIXES lib64 lib NO_CACHE)
  find_path(cuda_include cuda.h HINTS ${root} /usr/local/cuda PATH_SUFFIXES include NO_CACHE)
  if(NOT cudart OR NOT cuda_include)
    message(STATUS "Tests: nvcc is left out, for want of libcudart_static.a or cuda.h")
    return()
  endif()

  # Code for the H100, and PTX for the driver to compile for any other GPU from Turing on.
  set(nvcc ${program} -std=c++20 -I${PROJECT_SOURCE_DIR}/core/include -x cu --extended-lambda
    -arch=compute_75 -code=sm_90,compute_75)
  # An nvcc that is too old for C++20, or for the machine's g++, must not stop the other tests from building.
  execute_process(COMMAND ${nvcc} -E -include upsweep/compiler.hpp /dev/null
    RESULT_VARIABLE status ERROR_VARIABLE errors OUTPUT_QUIET)
  if(NOT status EQUAL 0)
    message(STATUS "Tests: nvcc is left out, as it fails with: ${errors}")
    return()
  endif()
  return(PROPAGATE nvcc cudart cuda_include)
endfunction()
upsweep_make_nvcc_command()

if(UPSWEEP_NVCC)
  set(CUDAToolkit_NVCC_EXECUTABLE ${UPSWEEP_NVCC})
  find_package(CUDAToolkit 12.9 QUIET)  # CUB has all that the benchmark calls from then on
endif()
if(CUDAToolkit_FOUND AND NOT DEFINED CMAKE_CUDA_COMPILER)
  set(ENV{CUDACXX} ${UPSWEEP_NVCC})
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT CUDAToolkit_FOUND OR NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER NOTFOUND)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs that the tests' and the benchmark's CUDA C++ is compiled for")
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
# CMake knows these only from 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
