find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(upsweep-conformance-statics SHARED support/statics.cpp)
target_link_libraries(upsweep-conformance-statics PRIVATE upsweep::upsweep)

add_library(upsweep_harness STATIC support/harness.cpp support/items.cpp)
target_include_directories(upsweep_harness PUBLIC .)
target_link_libraries(upsweep_harness PUBLIC upsweep::upsweep GTest::gtest)

add_executable(upsweep-conformance
  accumulators.cpp
  algorithms.cpp
  arithmetic.cpp
  bad_input.cpp
  bad_segments.cpp
  bits.cpp
  by_key.cpp
  by_offsets.cpp
  carries.cpp
  control.cpp
  conversions.cpp
  disk_cache.cpp
  environment.cpp
  float_modes.cpp
  huge.cpp
  indexing.cpp
  layouts.cpp
  limits.cpp
  lines.cpp
  main.cpp
  many_tiles.cpp
  maths.cpp
  matrices.cpp
  operators.cpp
  processes.cpp
  queues.cpp
  random_expressions.cpp
  reference.cpp
  scalars.cpp
  segment_costs.cpp
  segment_views.cpp
  shards.cpp
  short_floats.cpp
  smoke.cpp
  statistics.cpp
  structs.cpp
  sums.cpp
  threads.cpp
  tuples.cpp
  user_operators.cpp
  views.cpp
  support/arithmetic.cpp
  support/child.cpp
  support/folds.cpp
  support/report.cpp
  support/segments.cpp)
target_link_libraries(upsweep-conformance
  PRIVATE upsweep_harness upsweep_accuracy_cases upsweep-conformance-statics OpenMP::OpenMP_CXX)

# The suite is mostly templates that run once, so more optimisation would cost more time than it saves.
target_compile_options(upsweep-conformance PRIVATE -O1)
upsweep_precompile(upsweep-conformance <gtest/gtest.h>)

# OpenCL's devices are slow to compile for, so tests/opencl runs them side by side.
add_test(NAME conformance COMMAND upsweep-conformance --gtest_filter=-*/opencl_*)
set_tests_properties(conformance PROPERTIES ENVIRONMENT UPSWEEP_CPU_COMPILER=off)

# The CPU's other ways to run. The further arguments are settings. A target that the processor lacks is a skip.
function(add_cpu_conformance name filter)
  add_test(NAME conformance.${name} COMMAND upsweep-conformance --gtest_filter=${filter})
  set(environment UPSWEEP_BACKEND=cpu OMP_WAIT_POLICY=passive UPSWEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
  set_tests_properties(conformance.${name} PROPERTIES ENVIRONMENT "${environment};${ARGN}"
    SKIP_REGULAR_EXPRESSION "UPSWEEP_CPU_TARGET is .* this processor has only")
endfunction()

# Native code sees vectors only through its compiler, so a part of the suite does for other targets and compilers.
set(native UPSWEEP_CPU_COMPILE_AT_ONCE=1)
set(native_part Smoke.*:Bits.*:ByKey.*:Control.*:Conversions.*:RandomExpressions.*:ShortFloats.*:Structs.*)
add_cpu_conformance(native * ${native} UPSWEEP_CPU_COMPILER=)
foreach(target avx2 baseline)
  add_cpu_conformance(${target} -DiskCache.* UPSWEEP_CPU_TARGET=${target} UPSWEEP_CPU_COMPILER=off)
  add_cpu_conformance(${target}.native ${native_part} UPSWEEP_CPU_TARGET=${target} ${native} UPSWEEP_CPU_COMPILER=)
endforeach()
find_program(UPSWEEP_TEST_CLANG clang)
add_cpu_conformance(native.clang ${native_part} ${native} UPSWEEP_CPU_COMPILER=${UPSWEEP_TEST_CLANG})
if(NOT UPSWEEP_TEST_CLANG)
  set_tests_properties(conformance.native.clang PROPERTIES DISABLED ON)
endif()

# It is installed so that the owner of a device can check it without the sources.
install(TARGETS upsweep-conformance upsweep-conformance-statics)
