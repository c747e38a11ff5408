# The OpenCL backend on each driver that needs no GPU. Each test is the function of that name in cases.sh.

if(NOT TARGET upsweep_opencl)
  return()
endif()

add_library(upsweep-faulty-driver MODULE faulty_driver.cpp)
target_link_libraries(upsweep-faulty-driver PRIVATE Sdk::opencl)
set_target_properties(upsweep-faulty-driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(upsweep-opencl-memory-test memory_test.cpp)
target_link_libraries(upsweep-opencl-memory-test PRIVATE upsweep::upsweep GTest::gtest_main)

set(environment
  CONFORMANCE=$<TARGET_FILE:upsweep-conformance> INFO=$<TARGET_FILE:upsweep-info>
  FAULTY_DRIVER=$<TARGET_FILE:upsweep-faulty-driver> MEMORY_TEST=$<TARGET_FILE:upsweep-opencl-memory-test>
  FAULTS_TEST=$<TARGET_FILE:upsweep-opencl-faults-test>
  INTEROP_TEST=$<TARGET_FILE:upsweep-interop-opencl> WORK=${CMAKE_CURRENT_BINARY_DIR}/work)

# opencl_test(CASE SECONDS [${only_in_full}]). The seconds are for a cold cache, so that the longest start first.
function(opencl_test case seconds)
  add_test(NAME opencl.${case} ${ARGN} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cases.sh ${case})
  set_tests_properties(opencl.${case} PROPERTIES
    ENVIRONMENT "${environment}" LABELS opencl SKIP_RETURN_CODE 77 COST ${seconds})
endfunction()

opencl_test(pocl 150)
opencl_test(pocl_rest 900 ${only_in_full})
opencl_test(pocl_groups_of_64 15)
opencl_test(pocl_groups_of_4 20)
opencl_test(pocl_limit_of_1 10)
opencl_test(pocl_memory_limits 1)
opencl_test(pocl_interop 5)
opencl_test(pocl_failing_calls 10)
opencl_test(pocl_failing_calls_long 60 ${only_in_full})
opencl_test(rusticl 40)
opencl_test(rusticl_whole 2400 ${only_in_full})
set_tests_properties(opencl.rusticl_whole PROPERTIES TIMEOUT 7200)
opencl_test(oclgrind_checks 10)
opencl_test(oclgrind_sorts 10)
opencl_test(oclgrind_small_device 10)
opencl_test(oclgrind_sees_a_race 2)
opencl_test(oclgrind_sees_an_overrun 2)
opencl_test(faulty_drivers_hide_no_other 1)
opencl_test(faulty_drivers_are_explained 1)
opencl_test(auto_passes_over_an_inexact_gpu 1)
opencl_test(other_drivers 1)
