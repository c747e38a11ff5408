find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(upsweep_xxhash REQUIRED IMPORTED_TARGET libxxhash)

# The library and each plugin hold their own copy of the IR, so that none of it needs to be exported.
add_library(upsweep_ir STATIC
  codegen/printer.cpp ir/evaluate.cpp ir/operator.cpp ir/program.cpp ir/prune.cpp ir/simplifier.cpp ir/tape.cpp)
target_include_directories(upsweep_ir PUBLIC . include)
target_compile_definitions(upsweep_ir PUBLIC UPSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(upsweep_ir PUBLIC fmt::fmt)

# Everything but the built-in backend, which some tests replace.
add_library(upsweep_runtime OBJECT
  compose/by_key.cpp compose/by_offsets.cpp compose/copy_if.cpp compose/results.cpp compose/segmented.cpp
  compose/carry.cpp compose/fingerprint.cpp compose/ranks.cpp compose/shards.cpp compose/stretch.cpp compose/summary.cpp
  maths/maths.cpp maths/narrowing.cpp
  runtime/copy.cpp runtime/division.cpp runtime/job.cpp runtime/lines.cpp runtime/native.cpp runtime/trace_memory.cpp
  runtime/access.cpp runtime/device_state.cpp runtime/disk_cache.cpp runtime/fork.cpp runtime/kernel_cache.cpp
  runtime/plugin.cpp runtime/queue.cpp runtime/queue_state.cpp runtime/recorder.cpp runtime/registry.cpp
  runtime/retention.cpp runtime/selector.cpp runtime/storage.cpp runtime/submit.cpp runtime/trace.cpp)
target_link_libraries(upsweep_runtime PUBLIC upsweep_ir PkgConfig::upsweep_xxhash Threads::Threads ${CMAKE_DL_LIBS})
upsweep_precompile(upsweep_runtime)

add_library(upsweep SHARED)
add_library(upsweep::upsweep ALIAS upsweep)
target_include_directories(upsweep PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(upsweep PUBLIC cxx_std_20)
target_link_libraries(upsweep PRIVATE $<BUILD_INTERFACE:upsweep_runtime>)
# Devices, and the fork handlers, last as long as the process, so the library is never unloaded.
target_link_options(upsweep PRIVATE LINKER:--no-undefined LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
upsweep_limit_exports(upsweep)
set_target_properties(upsweep PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
