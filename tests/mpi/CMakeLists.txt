# <upsweep/mpi.hpp>, with every rank on this host.

if(NOT MPI_FOUND)
  upsweep_skip_test(mpi "no MPI was found")
  return()
endif()

add_executable(upsweep-mpi-test
  main.cpp exact_test.cpp failures_test.cpp order_test.cpp results_test.cpp traffic_test.cpp)
target_include_directories(upsweep-mpi-test PRIVATE ../interop)
target_link_libraries(upsweep-mpi-test PRIVATE upsweep::mpi upsweep_harness)
target_compile_options(upsweep-mpi-test PRIVATE -O0)
upsweep_precompile(upsweep-mpi-test <gtest/gtest.h>)

set(environment ${mpi_environment}
  UPSWEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache)

function(add_ranks_test name ranks)
  add_test(NAME mpi.${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:upsweep-mpi-test> ${ARGN})
  # One at a time, so that the first leaves its kernels to the rest.
  set_tests_properties(mpi.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1200 RESOURCE_LOCK mpi COST 20)
endfunction()

# Nine ranks give a sort more runs than it merges.
foreach(ranks RANGE 1 9)
  add_ranks_test(${ranks}_ranks ${ranks} cpu)
endforeach()

# OpenCL is slow to compile for.
if(TARGET upsweep_opencl)
  add_ranks_test(mixed 3 cpu opencl
    --gtest_filter=Exact.Rows*:Exact.Histograms:Failures.ABad*:Order.Pairs*:Order.TopK*:Results.Follow*)
  add_ranks_test(mixed.long 8 cpu opencl ${only_in_full})
endif()
