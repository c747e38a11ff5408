find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(upsweep_xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

# The library and each plugin hold their own copy of the IR, so that none of it needs to be exported.
add_library(upsweep_ir STATIC
  codegen/counted_loops.cpp codegen/printer.cpp
  ir/counted_loop.cpp ir/evaluate.cpp ir/flow.cpp ir/guarded_reads.cpp ir/homes.cpp ir/last_round.cpp
  ir/operator.cpp ir/program.cpp
  ir/prune.cpp ir/simplifier.cpp ir/strided.cpp ir/subroutine.cpp ir/sum_targets.cpp ir/tape.cpp)
target_include_directories(upsweep_ir PUBLIC . include)
target_compile_definitions(upsweep_ir PUBLIC UPSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(upsweep_ir PUBLIC fmt::fmt)

# Everything but the built-in backend, which some tests replace.
add_library(upsweep_runtime OBJECT
  cache/disk_cache.cpp cache/kernel_cache.cpp
  calls/access.cpp calls/footprint.cpp calls/fusion.cpp calls/job.cpp calls/lines.cpp calls/steps.cpp calls/submit.cpp
  compose/carry.cpp compose/copy_if.cpp compose/fingerprint.cpp
  compose/outline.cpp compose/results.cpp compose/shards.cpp compose/stretch.cpp compose/summary.cpp
  compose/cargo.cpp compose/merge.cpp compose/offsets.cpp compose/ordering.cpp compose/partition.cpp
  compose/select.cpp compose/sort.cpp compose/stash.cpp
  compose/search.cpp compose/sets.cpp compose/unique.cpp
  compose/by_index.cpp compose/by_key.cpp compose/by_offsets.cpp compose/by_ranges.cpp compose/exact_sum.cpp
  compose/cell_code.cpp compose/extreme.cpp compose/partials.cpp
  compose/fold.cpp compose/grouping.cpp compose/long_sum.cpp compose/ragged.cpp compose/row_groups.cpp compose/runs.cpp
  compose/range_walk.cpp compose/segments.cpp compose/table.cpp compose/totals.cpp
  devices/device_state.cpp devices/fork.cpp devices/gpu_presence.cpp devices/plugin.cpp devices/registry.cpp
  devices/selector.cpp
  maths/maths.cpp maths/narrowing.cpp maths/random.cpp
  memory/cells.cpp memory/pool.cpp memory/storage.cpp
  queue/copy.cpp queue/fault_batch.cpp queue/fault_log.cpp queue/fault_message.cpp queue/native.cpp queue/queue.cpp
  queue/graph_pins.cpp queue/guest.cpp queue/queue_list.cpp queue/queue_state.cpp queue/retention.cpp
  queue/staging.cpp
  ranks/exact.cpp ranks/fold.cpp ranks/mirror.cpp ranks/party.cpp ranks/sort.cpp ranks/splitters.cpp ranks/top_k.cpp
  support/fork_delay.cpp support/fork_safe_mutex.cpp support/robust_mutex.cpp
  trace/division.cpp trace/mixed_signs.cpp trace/recorder.cpp trace/strides.cpp trace/trace.cpp
  trace/trace_memory.cpp trace/trace_parts.cpp trace/trace_subroutines.cpp)
target_link_libraries(upsweep_runtime PUBLIC upsweep_ir PkgConfig::upsweep_xxhash Threads::Threads ${CMAKE_DL_LIBS})
upsweep_precompile(upsweep_runtime)

# The calls that take their types at run time, for the bindings. They use only what the library exports.
add_library(upsweep_dynamic OBJECT
  dynamic/array.cpp dynamic/calls.cpp dynamic/formula.cpp dynamic/functions.cpp dynamic/item_type.cpp
  dynamic/primitives.cpp dynamic/promotion.cpp dynamic/sorting.cpp)
target_link_libraries(upsweep_dynamic PUBLIC upsweep_ir)
upsweep_precompile(upsweep_dynamic)

add_library(upsweep SHARED)
add_library(upsweep::upsweep ALIAS upsweep)
target_include_directories(upsweep PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(upsweep PUBLIC cxx_std_20)
target_link_libraries(upsweep PRIVATE $<BUILD_INTERFACE:upsweep_runtime> $<BUILD_INTERFACE:upsweep_dynamic>)
# Devices, and the fork handlers, last as long as the process, so the library is never unloaded.
target_link_options(upsweep PRIVATE LINKER:--no-undefined LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
upsweep_limit_exports(upsweep)
# Programs hold much of the library as instantiated templates, so only a patch release keeps the binary interface.
set_target_properties(upsweep PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
