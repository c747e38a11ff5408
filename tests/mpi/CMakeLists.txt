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

set(backends cpu)
if(TARGET upsweep_opencl)
  list(APPEND backends opencl)
endif()

# Nine ranks give a sort more runs than it merges. OpenCL is slow to compile for, so only some take it.
foreach(ranks RANGE 1 9)
  set(taken cpu)
  if(ranks EQUAL 3 OR ranks EQUAL 8)
    set(taken ${backends})
  endif()
  add_test(NAME mpi.${ranks}_ranks
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:upsweep-mpi-test> ${taken})
  # One at a time, so that the first leaves its kernels to the rest.
  set_tests_properties(mpi.${ranks}_ranks PROPERTIES
    ENVIRONMENT "${environment}" TIMEOUT 600 RESOURCE_LOCK mpi COST 20)
endforeach()
