cmake_minimum_required(VERSION 3.25)
project(upsweep VERSION 2.0.0 DESCRIPTION "Parallel map, reduce, scan, sort and groups on any device" LANGUAGES CXX)

option(UPSWEEP_BUILD_TESTS "Build the tests, examples and benchmark" ${PROJECT_IS_TOP_LEVEL})
option(UPSWEEP_BUILD_EXAMPLES "Build the examples even without the tests" OFF)
option(UPSWEEP_PYTHON "Build the Python package, for a Python_EXECUTABLE that has nanobind" OFF)
option(UPSWEEP_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)  # for scripts/lint
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(cmake/Backends.cmake)
include(cmake/Targets.cmake)

if(UPSWEEP_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(core)
add_subdirectory(backends)
add_subdirectory(bindings)
if(SKBUILD)
  return()  # a wheel holds only the Python package
endif()
add_subdirectory(tools)
include(cmake/upsweep-mpi.cmake)
include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()

if(UPSWEEP_BUILD_TESTS OR UPSWEEP_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(UPSWEEP_BUILD_TESTS)
  include(cmake/Nvcc.cmake)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
