find_package(OpenMP REQUIRED COMPONENTS CXX)
pkg_check_modules(upsweep_highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)

# The kernels are embedded as text. Editing one configures the build again.
foreach(name accumulator columns groups prelude segments tree)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${name}.h)
  file(READ kernels/${name}.h text)
  file(CONFIGURE OUTPUT cpu_${name}.inc CONTENT "R\"kernel(@text@)kernel\"\n" @ONLY)
endforeach()

# Highway compiles these once for each instruction set.
set(for_each_target vector/extremes.cpp vector/folds.cpp vector/fused.cpp vector/lane_steps.cpp vector/order_steps.cpp
  vector/packing.cpp vector/ragged_steps.cpp vector/steps.cpp vector/strip_steps.cpp vector/transpose.cpp)
add_library(upsweep_cpu OBJECT
  ${for_each_target} vector/target_choice.cpp
  backend.cpp kernel.cpp narrow_tests.cpp
  atomics/added_slots.cpp atomics/claim.cpp atomics/own_tables.cpp
  bins/bin_steps.cpp bins/binning.cpp bins/histogram.cpp bins/term_reader.cpp bins/tree_sums.cpp
  interpreter/frame.cpp interpreter/indexed.cpp interpreter/routine.cpp
  native/build_folder.cpp native/check.cpp native/compilable.cpp native/compiler.cpp native/leg_writer.cpp
  native/legs.cpp native/loader.cpp native/lockstep_writer.cpp native/loop_writer.cpp native/loops.cpp native/promoter.cpp native/source.cpp
  native/spelling.cpp native/tile_writer.cpp native/tree_writer.cpp
  order/batch.cpp order/merge.cpp order/merger.cpp order/ordering.cpp order/partition.cpp
  order/port.cpp order/radix_sort.cpp order/select.cpp order/sort.cpp order/tables.cpp order/team.cpp
  order/transposition.cpp
  primitives/direct.cpp primitives/map.cpp primitives/reduce.cpp primitives/reducer.cpp primitives/scan.cpp
  primitives/scanner.cpp primitives/transpose.cpp
  ranks/ranking.cpp ranks/ranks.cpp
  segments/batcher.cpp segments/lanes.cpp segments/plain_offsets.cpp segments/portions.cpp segments/segments.cpp
  threads/arena.cpp threads/copy.cpp
  threads/cores.cpp threads/crew.cpp threads/effort.cpp threads/helper.cpp threads/launch.cpp
  totals/batch.cpp totals/fused_rows.cpp totals/stages.cpp
  trees/accumulators.cpp trees/any_order.cpp trees/chunk.cpp trees/flat.cpp trees/lane.cpp trees/native_strip.cpp trees/levels.cpp
  trees/plan.cpp trees/ragged.cpp trees/strip.cpp trees/total_stack.cpp trees/transposed.cpp)
target_include_directories(upsweep_cpu PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(upsweep_cpu PUBLIC upsweep_ir OpenMP::OpenMP_CXX PkgConfig::upsweep_highway PkgConfig::upsweep_xxhash)
# Neither errno nor the exception flags are part of a result, and keeping them up would stop loops from vectorising.
# Steps see the same bytes as several types.
target_compile_options(upsweep_cpu PRIVATE -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
upsweep_precompile(upsweep_cpu)
set_source_files_properties(${for_each_target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

target_link_libraries(upsweep PRIVATE $<BUILD_INTERFACE:upsweep_cpu>)
