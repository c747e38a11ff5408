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

# The steps for every instruction set come from one source, and each takes minutes to instrument, so one is built.
target_compile_definitions(upsweep_cpu PRIVATE HWY_COMPILE_ONLY_STATIC HWY_BROKEN_TARGETS=HWY_AVX3)

# Other builds report the warnings in our headers, so the library and the larger programs can precompile them.
target_precompile_headers(upsweep_runtime PRIVATE <fmt/format.h> <upsweep/upsweep.hpp> <compose/cargo.hpp>)
set(common_headers <gtest/gtest.h> <upsweep/upsweep.hpp> <upsweep/reference.hpp>)

function(sanitized_programs)
  add_dependencies(sanitized-tests ${ARGN})
  foreach(program IN LISTS ARGN)
    target_link_libraries(${program}
      PRIVATE upsweep_sanitizer_options $<$<STREQUAL:${UPSWEEP_SANITIZER},THREAD>:upsweep_openmp_edges>)
    target_compile_options(${program} PRIVATE -O0)  # instrumented templates are very slow to optimise
  endforeach()
endfunction()

# Of the OpenCL drivers, the tests see PoCL alone. rusticl leaks from a library that it then unloads, and such a leak
# has no name to be excused by.
file(COPY /etc/OpenCL/vendors/pocl.icd DESTINATION vendors)

# sanitized_test(NAME [${only_in_full}] COMMAND ... [ENVIRONMENT ...])
function(sanitized_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
  add_test(NAME sanitized.${name} ${arg_UNPARSED_ARGUMENTS} COMMAND ${arg_COMMAND})
  set(environment UPSWEEP_BACKEND=cpu OMP_WAIT_POLICY=passive UPSWEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
    OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors/ POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache)
  set_tests_properties(sanitized.${name} PROPERTIES LABELS sanitized ENVIRONMENT "${environment};${arg_ENVIRONMENT}")
endfunction()

set(interpreted UPSWEEP_CPU_COMPILER=off)

sanitized_programs(upsweep-canary-test upsweep-faults-test upsweep-native-test upsweep-soak)
sanitized_test(native COMMAND upsweep-native-test)
sanitized_test(soak COMMAND upsweep-soak --calls 2000 --threads 3 --longest 20000)

if(UPSWEEP_SANITIZER STREQUAL "ADDRESS")
  target_compile_options(upsweep_cpu PRIVATE -march=native)  # a vector can overrun where a single item cannot
  # Highway's inlined code would take minutes a file with every check. The unrolled trees keep only the bounds checks.
  set(cpu ${PROJECT_SOURCE_DIR}/backends/cpu/vector)
  set(lighter -fno-sanitize-address-use-after-scope --param=asan-instrumentation-with-call-threshold=0)
  set_property(SOURCE ${cpu}/steps.cpp ${cpu}/strip_steps.cpp TARGET_DIRECTORY upsweep_cpu
    PROPERTY COMPILE_OPTIONS ${lighter} -fno-sanitize=null,pointer-overflow)
  set_property(SOURCE ${cpu}/fused.cpp ${cpu}/lane_steps.cpp ${cpu}/ragged_steps.cpp TARGET_DIRECTORY upsweep_cpu
    PROPERTY COMPILE_OPTIONS ${lighter} -fno-sanitize=undefined)

  sanitized_programs(upsweep-conformance upsweep-c-test upsweep-interop-cpu)
  upsweep_precompile(upsweep-faults-test ${common_headers})
  sanitized_test(canary COMMAND upsweep-canary-test --gtest_filter=Address.*)
  # These repeat, at length, paths that the others take.
  string(JOIN : long DiskCache.EightProcesses* Hosts.QueuesMayBe* Lines.*OfEveryClass/* ManyTiles.*Sums/*
    ManyTiles.SameBits* ManyTiles.UserOperator/* Maths.Double/* SegmentCosts.* Threads.AnyNumber*
    Merge.OfEverySize* SortCosts.* SortStructs.*Of304* SortStructs.*RadixSelect* Sorts.ByAComparison* Sorts.Millions*
    ExactSums.Carry* ExactSums.*Double*)
  # ASan's own allocator may be locked at a fork.
  set(unsuited Processes.AForkFinds*)
  sanitized_test(conformance COMMAND upsweep-conformance --gtest_filter=-${long}:${unsuited}
    ENVIRONMENT ${interpreted})
  sanitized_test(conformance.rest ${only_in_full} COMMAND upsweep-conformance --gtest_filter=${long}
    ENVIRONMENT ${interpreted})
  sanitized_test(conformance.native COMMAND upsweep-conformance --gtest_filter=Smoke.*
    ENVIRONMENT UPSWEEP_CPU_COMPILE_AT_ONCE=1)
  sanitized_test(conformance.opencl COMMAND upsweep-conformance --gtest_filter=Smoke.*-*Ragged*:*UserOperator*
    ENVIRONMENT UPSWEEP_BACKEND=opencl)
  # Where memory really runs out, as in FullHost, ASan ends the program instead of throwing.
  string(JOIN : long *HeapOnAGpu/by_* *HeapOnAGpu/carry */shards */ranks */long_map *AmongThreadsThat*
    *HeapOnAGpu/*_sort *HeapOnAGpu/sort_by_offsets *HeapOnAGpu/exact_* *HeapOnAGpu/group_by *HeapOnAGpu/set_union
    */by_index */ranks_bins Kernels.InUseLately* CpuKernels.*)
  sanitized_test(faults COMMAND upsweep-faults-test --gtest_filter=-FullHost.*:${long}
    ENVIRONMENT ${interpreted} UPSWEEP_CACHE_MIB=0)
  sanitized_test(faults.rest ${only_in_full} COMMAND upsweep-faults-test --gtest_filter=${long}
    ENVIRONMENT ${interpreted} UPSWEEP_CACHE_MIB=0)
  sanitized_test(c COMMAND upsweep-c-test)
  sanitized_test(interop COMMAND upsweep-interop-cpu)
  set_tests_properties(sanitized.conformance PROPERTIES COST 100)  # the longest starts first
else()
  set(threaded delayed_errors.cpp divergence.cpp main.cpp pool.cpp queues.cpp shards.cpp sort_costs.cpp threads.cpp
    support/child.cpp support/exact.cpp support/folds.cpp support/report.cpp support/segments.cpp
    support/sort_data.cpp support/sorts.cpp)
  list(TRANSFORM threaded PREPEND ../conformance/)
  add_executable(upsweep-threaded-test ${threaded})
  target_link_libraries(upsweep-threaded-test PRIVATE upsweep_harness OpenMP::OpenMP_CXX)
  upsweep_precompile(upsweep-threaded-test ${common_headers})
  sanitized_programs(upsweep-threaded-test)
  sanitized_test(canary COMMAND upsweep-canary-test --gtest_filter=Thread.*)
  sanitized_test(threads COMMAND upsweep-threaded-test --gtest_filter=-Threads.AnyNumber*:SortCosts.*
    ENVIRONMENT ${interpreted})
  sanitized_test(sorts COMMAND upsweep-threaded-test --gtest_filter=SortCosts.ARepeatedCall* ENVIRONMENT ${interpreted})
  sanitized_test(thread_counts COMMAND upsweep-threaded-test --gtest_filter=Threads.AnyNumber*
    ENVIRONMENT ${interpreted})
  set_tests_properties(sanitized.threads sanitized.thread_counts PROPERTIES COST 100)  # the longest start first
  sanitized_test(gpu_threads COMMAND upsweep-faults-test --gtest_filter=GpuThreads.*)
endif()
