add_compile_options(-O0)  # the work is in the library

add_executable(upsweep-baseline-test baseline_test.cpp)
target_link_libraries(upsweep-baseline-test PRIVATE upsweep_cpu upsweep_runtime GTest::gtest_main)
add_test(NAME unit.baseline COMMAND upsweep-baseline-test)
# The steps call the C library's fma, which would itself use the instruction unless told that there is none.
set_tests_properties(unit.baseline PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2)

add_executable(upsweep-native-test compiler_test.cpp disk_cache_test.cpp promoter_test.cpp)
target_link_libraries(upsweep-native-test PRIVATE upsweep_cpu upsweep_runtime GTest::gtest_main)
add_test(NAME unit.native COMMAND upsweep-native-test)

add_executable(upsweep-dynamic-test dynamic_test.cpp)
target_link_libraries(upsweep-dynamic-test PRIVATE upsweep_dynamic upsweep::upsweep GTest::gtest_main)
add_test(NAME unit.dynamic COMMAND upsweep-dynamic-test)

add_executable(upsweep-loading-test loading_test.cpp)
target_link_libraries(upsweep-loading-test PRIVATE GTest::gtest_main ${CMAKE_DL_LIBS})
target_compile_definitions(upsweep-loading-test PRIVATE LIBRARY="$<TARGET_FILE:upsweep>")
add_dependencies(upsweep-loading-test upsweep)
add_test(NAME unit.loading COMMAND upsweep-loading-test)

add_subdirectory(choosing)
add_subdirectory(../modes modes)

add_test(NAME unit.no_guards COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/no_guards.sh $<TARGET_FILE:upsweep>)
