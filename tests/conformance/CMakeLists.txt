find_package(Boost REQUIRED CONFIG)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(upsweep-conformance-statics SHARED support/statics.cpp)
target_link_libraries(upsweep-conformance-statics PRIVATE upsweep::upsweep)

add_library(upsweep_harness STATIC support/hard_sums.cpp support/harness.cpp support/items.cpp)
target_include_directories(upsweep_harness PUBLIC .)
target_link_libraries(upsweep_harness PUBLIC upsweep::upsweep GTest::gtest)

add_library(upsweep_suite STATIC EXCLUDE_FROM_ALL
  accumulators.cpp
  algorithms.cpp
  any_order.cpp
  arithmetic.cpp
  arrays.cpp
  atomics.cpp
  bad_groups.cpp
  bad_input.cpp
  bad_segments.cpp
  bits.cpp
  borrowing.cpp
  by_index.cpp
  by_key.cpp
  by_offsets.cpp
  by_ranges.cpp
  carries.cpp
  complex.cpp
  control.cpp
  conversions.cpp
  counted_loops.cpp
  delayed_errors.cpp
  disk_cache.cpp
  divergence.cpp
  enums.cpp
  environment.cpp
  exact_parts.cpp
  exact_sums.cpp
  first.cpp
  first_ordered.cpp
  flags.cpp
  float_modes.cpp
  float_operators.cpp
  for_each_range.cpp
  group_by.cpp
  group_smoke.cpp
  guarded_reads.cpp
  heavy_operators.cpp
  histograms.cpp
  hosts.cpp
  huge.cpp
  indexing.cpp
  layouts.cpp
  limits.cpp
  lines.cpp
  many_tiles.cpp
  maths.cpp
  matrices.cpp
  merges.cpp
  mixed_signs.cpp
  name_lookup.cpp
  neighbours.cpp
  operators.cpp
  pool.cpp
  processes.cpp
  queues.cpp
  ragged.cpp
  random.cpp
  random_expressions.cpp
  reference.cpp
  scalars.cpp
  searches.cpp
  segment_costs.cpp
  segment_views.cpp
  selection.cpp
  sets.cpp
  shards.cpp
  short_floats.cpp
  side_by_side.cpp
  smoke.cpp
  sort_bad_input.cpp
  sort_costs.cpp
  sort_keys.cpp
  sort_reference.cpp
  sort_segments.cpp
  sort_structs.cpp
  sorts.cpp
  statistics.cpp
  stencils.cpp
  strided.cpp
  structs.cpp
  sums.cpp
  threads.cpp
  totals.cpp
  tracing_mistakes.cpp
  transfers.cpp
  truth.cpp
  tuples.cpp
  user_operators.cpp
  views.cpp
  support/arithmetic.cpp
  support/bins.cpp
  support/child.cpp
  support/exact.cpp
  support/folds.cpp
  support/report.cpp
  support/segments.cpp
  support/sort_data.cpp
  support/sorts.cpp
  support/true_sum.cpp)
target_link_libraries(upsweep_suite PRIVATE upsweep_harness upsweep_accuracy_cases Boost::headers OpenMP::OpenMP_CXX)
# The suite is mostly templates that run once, so more optimisation would cost more time than it saves. Under ASan it
# only drives the library, as it would otherwise spend most of its time checking its own reference loops.
target_compile_options(upsweep_suite PRIVATE -O1 -fno-sanitize=all)
upsweep_precompile(upsweep_suite <gtest/gtest.h>)

# So a sanitizer's build can take it from a finished plain build of the same sources.
set(suite upsweep_suite)
if(DEFINED ENV{UPSWEEP_PLAIN_BUILD} AND NOT UPSWEEP_SANITIZER STREQUAL "NONE")
  set(suite $ENV{UPSWEEP_PLAIN_BUILD}/tests/conformance/libupsweep_suite.a)
endif()

add_executable(upsweep-conformance main.cpp)
target_link_libraries(upsweep-conformance PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${suite}>
  upsweep_harness upsweep_accuracy_cases upsweep-conformance-statics OpenMP::OpenMP_CXX)

# OpenCL's devices are slow to compile for, so tests/opencl runs them side by side.
add_test(NAME conformance COMMAND upsweep-conformance --gtest_filter=-*/opencl_*)
set_tests_properties(conformance PROPERTIES ENVIRONMENT UPSWEEP_CPU_COMPILER=off)

add_test(NAME conformance.full ${only_in_full} COMMAND upsweep-conformance --full --gtest_filter=-*/opencl_*)

# add_cpu_conformance(NAME SUITES SETTING...) is another way for the CPU to run. It takes the suites that can tell it
# from the run above, and in a full run the rest too. A target that the processor lacks is a skip.
function(add_cpu_conformance name suites)
  list(TRANSFORM suites APPEND .*)
  list(JOIN suites : part)
  add_test(NAME conformance.${name} COMMAND upsweep-conformance --gtest_filter=${part})
  add_test(NAME conformance.${name}.rest ${only_in_full} COMMAND upsweep-conformance --gtest_filter=-${part})
  set(environment UPSWEEP_BACKEND=cpu UPSWEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
  set_tests_properties(conformance.${name} conformance.${name}.rest PROPERTIES ENVIRONMENT "${environment};${ARGN}"
    SKIP_REGULAR_EXPRESSION "UPSWEEP_CPU_TARGET is .* this processor has only")
endfunction()

# An instruction set changes the steps: each operation, the fused trees, the transposes and the sorts.
set(steps Smoke AnyOrder Arithmetic Bits Conversions GroupSmoke Layouts Lines Merge Neighbours Operators
  RandomExpressions ShortFloats SideBySide SortKeys Structs Sums Truth)
# Native code changes how functions and small operators are written, and sees vectors only through its compiler.
set(operations Smoke Conversions Divergence RandomExpressions Stencils)
set(functions ${operations} Additions AnyOrder Atomics Bits ByKey ComplexItems Control CountedLoops GroupSmoke
  GuardedReads Indexing Maths MixedSigns Ragged Random ShortFloats SideBySide SortFusion SortSmoke Strided Structs
  Totals Truth Tuples UserOperators)

set(native UPSWEEP_CPU_COMPILE_AT_ONCE=1)
add_cpu_conformance(native "${functions}" ${native} UPSWEEP_CPU_COMPILER=)
foreach(target avx2 baseline)
  add_cpu_conformance(${target} "${steps}" UPSWEEP_CPU_TARGET=${target} UPSWEEP_CPU_COMPILER=off)
  add_cpu_conformance(${target}.native "${operations}" UPSWEEP_CPU_TARGET=${target} ${native} UPSWEEP_CPU_COMPILER=)
endforeach()
find_program(UPSWEEP_TEST_CLANG clang)
add_cpu_conformance(native.clang "${operations}" ${native} UPSWEEP_CPU_COMPILER=${UPSWEEP_TEST_CLANG})
if(NOT UPSWEEP_TEST_CLANG)
  set_tests_properties(conformance.native.clang conformance.native.clang.rest PROPERTIES DISABLED ON)
endif()

# More threads need more scratch memory, and on fewer real processors they often have to do without one another.
add_library(upsweep-many-cores MODULE support/many_cores.cpp)
string(JOIN : sorts Merge.OfEverySize* NoOrder.* Partition.OfEverySize* SortCosts.Memory* SortFusion.*
  SortSegments.Ragged/* SortSegments.Rows/* Sorts.Millions* TopK.OfALongArray*)
string(JOIN : groups Additions.* AnyOrder.* BadSegments.*That*
  ByIndex.*Tree/* ByOffsets.* ByRanges.* ExactSums.Carry* Histograms.Count*)
add_test(NAME conformance.many_cores COMMAND upsweep-conformance
  --gtest_filter=ByKey.*:Carries.*:Lines.*:ManyTiles.*:SegmentCosts.*:Statistics.*:Strided.*:Threads.*:Totals.*:${sorts}:${groups})
set_tests_properties(conformance.many_cores PROPERTIES ENVIRONMENT
  "LD_PRELOAD=$<TARGET_FILE:upsweep-many-cores>;UPSWEEP_BACKEND=cpu;UPSWEEP_CPU_COMPILER=off;OMP_WAIT_POLICY=passive")

# It is installed so that the owner of a device can check it without the sources.
install(TARGETS upsweep-conformance upsweep-conformance-statics)
