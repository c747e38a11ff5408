# What the asan and tsan presets build and run: the target sanitized-tests, and the tests with the label sanitized.

find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(upsweep_sanitizer_options OBJECT options.cpp)
add_library(upsweep_openmp_edges OBJECT openmp_edges.cpp)
target_link_libraries(upsweep_openmp_edges PUBLIC ${CMAKE_DL_LIBS})
target_compile_options(upsweep_openmp_edges PRIVATE -fno-sanitize=all)

add_executable(upsweep-canary-test canary_test.cpp)
target_link_libraries(upsweep-canary-test PRIVATE GTest::gtest_main OpenMP::OpenMP_CXX)

# Other builds have those targets only so that clang-tidy finds their commands.
if(UPSWEEP_SANITIZER STREQUAL "NONE")
  return()
endif()

add_custom_target(sanitized-tests)

function(sanitized_programs)
  add_dependencies(sanitized-tests ${ARGN})
  foreach(program IN LISTS ARGN)
    target_link_libraries(${program}
      PRIVATE upsweep_sanitizer_options $<$<STREQUAL:${UPSWEEP_SANITIZER},THREAD>:upsweep_openmp_edges>)
    target_compile_options(${program} PRIVATE -O0)  # instrumented templates are very slow to optimise
  endforeach()
endfunction()

# sanitized_test(NAME COMMAND ... [ENVIRONMENT ...])
function(sanitized_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
  add_test(NAME sanitized.${name} COMMAND ${arg_COMMAND})
  set(environment UPSWEEP_BACKEND=cpu OMP_WAIT_POLICY=passive UPSWEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
  set_tests_properties(sanitized.${name} PROPERTIES LABELS sanitized ENVIRONMENT "${environment};${arg_ENVIRONMENT}")
endfunction()

set(interpreted UPSWEEP_CPU_COMPILER=off)

sanitized_programs(upsweep-canary-test upsweep-faults-test upsweep-native-test upsweep-soak)
sanitized_test(native COMMAND upsweep-native-test)
sanitized_test(soak COMMAND upsweep-soak --calls 2000 --threads 3 --longest 20000)

if(UPSWEEP_SANITIZER STREQUAL "ADDRESS")
  # Tracking the scope of each of Highway's temporaries, and checking each for null, would take minutes to compile.
  set(vector_code fused.cpp steps.cpp strip_steps.cpp sweep_steps.cpp)
  list(TRANSFORM vector_code PREPEND ${PROJECT_SOURCE_DIR}/backends/cpu/)
  set_source_files_properties(${vector_code} TARGET_DIRECTORY upsweep_cpu PROPERTIES
    COMPILE_OPTIONS "-fno-sanitize-address-use-after-scope;-fno-sanitize=null,pointer-overflow")

  sanitized_programs(upsweep-conformance upsweep-c-test upsweep-interop-cpu)
  sanitized_test(canary COMMAND upsweep-canary-test --gtest_filter=Address.*)
  foreach(half 0 1)
    sanitized_test(conformance.${half} COMMAND upsweep-conformance
      ENVIRONMENT ${interpreted} GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${half})
  endforeach()
  sanitized_test(conformance.native COMMAND upsweep-conformance --gtest_filter=Smoke.*
    ENVIRONMENT UPSWEEP_CPU_COMPILE_AT_ONCE=1)
  sanitized_test(conformance.opencl COMMAND upsweep-conformance --gtest_filter=Smoke.*:Queues.*
    ENVIRONMENT UPSWEEP_BACKEND=opencl POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache)
  sanitized_test(faults COMMAND upsweep-faults-test ENVIRONMENT ${interpreted} UPSWEEP_CACHE_MIB=0)
  sanitized_test(c COMMAND upsweep-c-test)
  sanitized_test(interop COMMAND upsweep-interop-cpu)
else()
  set(threaded main.cpp queues.cpp shards.cpp threads.cpp
    support/child.cpp support/folds.cpp support/report.cpp support/segments.cpp)
  list(TRANSFORM threaded PREPEND ../conformance/)
  add_executable(upsweep-threaded-test ${threaded})
  target_link_libraries(upsweep-threaded-test PRIVATE upsweep_harness OpenMP::OpenMP_CXX)
  sanitized_programs(upsweep-threaded-test)
  sanitized_test(canary COMMAND upsweep-canary-test --gtest_filter=Thread.*)
  sanitized_test(threads COMMAND upsweep-threaded-test ENVIRONMENT ${interpreted})
  sanitized_test(gpu_threads COMMAND upsweep-faults-test --gtest_filter=GpuThreads.*)
endif()
