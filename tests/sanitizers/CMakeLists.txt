# What the asan and tsan presets build and run: the target sanitized-tests, and the tests with the label sanitized.

find_package(OpenMP REQUIRED COMPONENTS CXX)

add_custom_target(sanitized-tests)

add_library(upsweep_sanitizer_support OBJECT options.cpp)
target_link_libraries(upsweep_sanitizer_support PUBLIC ${CMAKE_DL_LIBS})
target_compile_options(upsweep_sanitizer_support PRIVATE -fno-sanitize=all)

# sanitized_programs(TARGET...)
function(sanitized_programs)
  add_dependencies(sanitized-tests ${ARGN})
  foreach(program IN LISTS ARGN)
    target_link_libraries(${program} PRIVATE upsweep_sanitizer_support)
    target_compile_options(${program} PRIVATE -O0)
  endforeach()
endfunction()

add_executable(upsweep-canary-test canary_test.cpp)
target_link_libraries(upsweep-canary-test PRIVATE GTest::gtest_main OpenMP::OpenMP_CXX)
sanitized_programs(upsweep-canary-test)
