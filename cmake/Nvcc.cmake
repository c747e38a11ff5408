# Enables CUDA C++ for the tests and the benchmark, where it can. CMAKE_CUDA_COMPILER says whether it did.

# CUB has all that the benchmark calls from CUDA 12.9 on.
find_package(CUDAToolkit 12.9 QUIET)
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE AND NOT DEFINED CMAKE_CUDA_COMPILER)
  set(ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE})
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
