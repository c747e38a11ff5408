find_package(Boost REQUIRED CONFIG COMPONENTS context)

add_executable(upsweep-emulator-test block.cpp device.cpp emulator.cpp grid.cpp main.cpp
  flags_test.cpp graph_test.cpp lines_test.cpp map_reduce_test.cpp merge_test.cpp mutation_test.cpp radix_test.cpp
  histogram_test.cpp scan_test.cpp segments_test.cpp totals_test.cpp views_test.cpp)
target_link_libraries(upsweep-emulator-test
  PRIVATE upsweep_runtime upsweep_gpu upsweep_shell Boost::context GTest::gtest)
target_compile_definitions(upsweep-emulator-test
  PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}" EMULATOR_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
# Nearly all the time goes in the kernels, and in the two files that switch between their threads.
target_compile_options(upsweep-emulator-test PRIVATE -O0)
set_source_files_properties(block.cpp grid.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
upsweep_precompile(upsweep-emulator-test <gtest/gtest.h>)

# Only the kernels are instrumented. They call back into the program, which brings the sanitizers' allocator.
target_link_options(upsweep-emulator-test PRIVATE -fsanitize=address,undefined)
set_target_properties(upsweep-emulator-test PROPERTIES ENABLE_EXPORTS ON)

# The first also has the tests that take no lane count.
add_test(NAME emulator.32_lanes COMMAND upsweep-emulator-test --gtest_filter=-*/64)
add_test(NAME emulator.64_lanes COMMAND upsweep-emulator-test --gtest_filter=*/64)
set_tests_properties(emulator.32_lanes emulator.64_lanes PROPERTIES TIMEOUT 900 COST 50)
