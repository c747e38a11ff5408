find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(upsweep-conformance-statics SHARED support/statics.cpp)
target_link_libraries(upsweep-conformance-statics PRIVATE upsweep::upsweep)

add_library(upsweep_harness STATIC support/harness.cpp)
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
  support/items.cpp
  support/report.cpp
  support/segments.cpp)
target_link_libraries(upsweep-conformance
  PRIVATE upsweep_harness upsweep_accuracy_cases upsweep-conformance-statics OpenMP::OpenMP_CXX)

# The suite is mostly templates that run once, so more optimisation would cost more time than it saves.
target_compile_options(upsweep-conformance PRIVATE -O1)

# OpenCL's devices are slow to compile for, so tests/opencl runs them side by side.
add_test(NAME conformance COMMAND upsweep-conformance --gtest_filter=-*/opencl_*)

# It is installed so that the owner of a device can check it without the sources.
install(TARGETS upsweep-conformance upsweep-conformance-statics)
