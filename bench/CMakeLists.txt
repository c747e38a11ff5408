set(UPSWEEP_BENCH_ARCH native CACHE STRING "The -march of the benchmark's CPU peers")
set(UPSWEEP_BENCH_CCCL "" CACHE PATH "A folder with cub/, cuda/ and thrust/, to use instead of .deps/cccl or the CUDA toolkit's")

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

include_directories(.)

add_executable(upsweep-bench
  answers.cpp bins.cpp cases.cpp checker.cpp comparison.cpp grouping_checker.cpp grouping_input.cpp host.cpp input.cpp
  json.cpp lineup.cpp main.cpp options.cpp ordering_checks.cpp ordering_input.cpp precompile.cpp runner.cpp summary.cpp
  table.cpp scenarios/host.cpp scenarios/jobs.cpp scenarios/loops.cpp scenarios/scans.cpp
  scenarios/totals.cpp scenarios/views.cpp
  suites/cpu.cpp suites/upsweep.cpp suites/upsweep_algorithms.cpp suites/upsweep_grouping.cpp
  suites/upsweep_ordering.cpp suites/upsweep_segments.cpp)
target_link_libraries(upsweep-bench PRIVATE
  upsweep::upsweep CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

# Nothing in these is timed, and they are slow to optimise.
set_source_files_properties(comparison.cpp json.cpp lineup.cpp main.cpp options.cpp precompile.cpp summary.cpp table.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

# The CPU peers may fuse multiply-adds, which Upsweep may not.
set(cpu_flags -O3 -march=${UPSWEEP_BENCH_ARCH} -ffp-contract=fast)
list(JOIN cpu_flags " " cpu_flags_text)
add_library(upsweep-bench-cpu OBJECT
  scenarios/jobs_serial.cpp scenarios/loops_serial.cpp scenarios/matrices_serial.cpp suites/cpu_grouping.cpp
  suites/cpu_openmp.cpp suites/cpu_ordering.cpp suites/cpu_segments.cpp)
target_compile_options(upsweep-bench-cpu PRIVATE ${cpu_flags})
# So that these loops vectorise, with the C library's own exp for vectors.
set_source_files_properties(scenarios/matrices_serial.cpp PROPERTIES COMPILE_OPTIONS -ffast-math)
target_link_libraries(upsweep-bench-cpu PRIVATE upsweep::upsweep OpenMP::OpenMP_CXX)
target_link_libraries(upsweep-bench PRIVATE upsweep-bench-cpu)
target_compile_definitions(upsweep-bench PRIVATE BENCH_CPU_FLAGS="${cpu_flags_text}")

find_package(TBB QUIET)
if(TBB_FOUND)
  target_sources(upsweep-bench-cpu PRIVATE suites/cpu_tbb.cpp)
  target_link_libraries(upsweep-bench-cpu PRIVATE TBB::tbb)
  target_compile_definitions(upsweep-bench PRIVATE BENCH_HAS_TBB)
  message(STATUS "Benchmark peers TBB and std::execution: built")
else()
  message(STATUS "Benchmark peers TBB and std::execution: not built, as TBB was not found")
endif()

pkg_check_modules(upsweep_vqsort QUIET IMPORTED_TARGET libhwy-contrib libhwy)
if(upsweep_vqsort_FOUND)
  target_link_libraries(upsweep-bench-cpu PRIVATE PkgConfig::upsweep_vqsort)
  target_compile_definitions(upsweep-bench-cpu PUBLIC BENCH_HAS_VQSORT)
  message(STATUS "Benchmark peer vqsort: built")
else()
  message(STATUS "Benchmark peer vqsort: not built, as Highway's contrib library was not found")
endif()

find_path(UPSWEEP_BOOST_COMPUTE_DIR boost/compute.hpp)
if(TARGET Sdk::opencl AND UPSWEEP_BOOST_COMPUTE_DIR)
  add_library(upsweep-bench-boost OBJECT suites/boost_compute.cpp)
  target_include_directories(upsweep-bench-boost SYSTEM PRIVATE ${UPSWEEP_BOOST_COMPUTE_DIR})
  target_compile_definitions(upsweep-bench-boost PRIVATE CL_TARGET_OPENCL_VERSION=120 BOOST_ALLOW_DEPRECATED_HEADERS)
  target_link_libraries(upsweep-bench-boost PRIVATE Sdk::opencl)
  target_link_libraries(upsweep-bench PRIVATE upsweep-bench-boost)
  target_compile_definitions(upsweep-bench PRIVATE BENCH_HAS_BOOST_COMPUTE)
  message(STATUS "Benchmark peer Boost.Compute: built")
else()
  message(STATUS "Benchmark peer Boost.Compute: not built, for want of its headers or the OpenCL backend")
endif()

if(CMAKE_CUDA_COMPILER)
  set(cccl ${UPSWEEP_BENCH_CCCL})
  if(NOT cccl)
    file(GLOB cccl ${PROJECT_SOURCE_DIR}/.deps/cccl/lib/python3.*/site-packages/cuda/cccl/headers/include)
  endif()
  add_library(upsweep-bench-cub STATIC suites/cub.cu suites/cub_grouping.cu suites/cub_ordering.cu)
  target_compile_options(upsweep-bench-cub PRIVATE -O3)
  target_compile_definitions(upsweep-bench-cub PRIVATE CCCL_DISABLE_NVTX)
  target_include_directories(upsweep-bench-cub PRIVATE ${cccl})
  target_link_libraries(upsweep-bench-cub PRIVATE CUDA::cudart_static)
  target_link_libraries(upsweep-bench PRIVATE upsweep-bench-cub)
  target_compile_definitions(upsweep-bench PRIVATE BENCH_HAS_CUB)
  add_executable(upsweep-bench-allocate allocate.cu)
  target_link_libraries(upsweep-bench-allocate PRIVATE upsweep::upsweep CUDA::cudart_static)
  if(NOT cccl)
    set(cccl "the CUDA toolkit")
  endif()
  message(STATUS "Benchmark peer CUB: built for ${CMAKE_CUDA_ARCHITECTURES}, from ${cccl}")
else()
  message(STATUS "Benchmark peer CUB: not built, as no working nvcc of CUDA 12.9 or later was found")
endif()

add_executable(upsweep-bench-first-call first_call.cpp)
target_link_libraries(upsweep-bench-first-call PRIVATE upsweep::upsweep CLI11::CLI11 fmt::fmt)
add_dependencies(upsweep-bench upsweep-bench-first-call)

add_executable(upsweep-bench-busy busy.cpp)
target_link_libraries(upsweep-bench-busy PRIVATE upsweep::upsweep fmt::fmt OpenMP::OpenMP_CXX)

add_subdirectory(jobs)

if(MPI_FOUND)
  add_executable(upsweep-bench-mpi mpi.cpp)
  target_link_libraries(upsweep-bench-mpi PRIVATE upsweep::mpi CLI11::CLI11 fmt::fmt)
endif()

add_test(NAME bench
  COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:upsweep-bench> -P ${CMAKE_CURRENT_SOURCE_DIR}/test.cmake)
add_test(NAME bench-first-call COMMAND upsweep-bench-first-call --device cpu --items 5000 --repeats 1)
