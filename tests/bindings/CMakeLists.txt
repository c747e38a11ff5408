find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(upsweep-c-test
  any_text.cpp handles.cpp primitives.cpp properties.cpp same_as_cpp.cpp sorting.cpp sorting_as_cpp.cpp syntax.cpp)
target_link_libraries(upsweep-c-test PRIVATE upsweep_harness GTest::gtest_main)
target_compile_options(upsweep-c-test PRIVATE -O0)  # it runs once, and is slow to optimise
add_test(NAME bindings.c COMMAND upsweep-c-test)

# On OpenCL, arrays are copied and expressions become kernel source, as on a GPU.
function(add_opencl_test name)
  if(TARGET upsweep_opencl)
    add_test(NAME bindings.${name}.opencl COMMAND ${ARGN})
    set_tests_properties(bindings.${name}.opencl PROPERTIES SKIP_REGULAR_EXPRESSION "opencl cannot start"
      ENVIRONMENT "UPSWEEP_BACKEND=opencl;UPSWEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
  endif()
endfunction()
add_opencl_test(c upsweep-c-test --gtest_filter=Handles.*:Primitives.ARe*:SameAsCpp.Conversions:*LengthIs*)

# libFuzzer comes with Clang, whichever compiler builds the rest. The program has its own, instrumented, copy of the
# C interface and the layer below it. It is built only when asked for, or in a full run.
find_program(UPSWEEP_FUZZ_COMPILER clang++)
if(UPSWEEP_FUZZ_COMPILER)
  set(bindings ${PROJECT_SOURCE_DIR}/bindings)
  set(core ${PROJECT_SOURCE_DIR}/core)
  set(fuzzer ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/upsweep-fuzz)
  set(cpp_only "INCLUDE,[.]cpp$")  # a target's sources also list its precompiled header
  add_custom_target(fuzzer
    COMMAND ${UPSWEEP_FUZZ_COMPILER} -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
      -I${bindings} -I${core} -I${core}/include
      -DUPSWEEP_VERSION="${PROJECT_VERSION}" fuzz.cpp any_text.cpp
      "${bindings}/$<JOIN:$<FILTER:$<TARGET_PROPERTY:upsweep_c,SOURCES>,${cpp_only}>,;${bindings}/>"
      "${core}/$<JOIN:$<FILTER:$<TARGET_PROPERTY:upsweep_dynamic,SOURCES>,${cpp_only}>,;${core}/>"
      $<TARGET_FILE:upsweep> $<TARGET_FILE:fmt::fmt> -Wl,-rpath,$<TARGET_FILE_DIR:upsweep> -o ${fuzzer}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_EXPAND_LISTS VERBATIM)

  add_test(NAME bindings.fuzzer.build ${only_in_full}
    COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target fuzzer)
  add_test(NAME bindings.fuzzer ${only_in_full}
    COMMAND ${fuzzer} -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz.dict -max_len=4200 -seed=1 -runs=50000)
  set_tests_properties(bindings.fuzzer.build PROPERTIES FIXTURES_SETUP fuzzer)
  set_tests_properties(bindings.fuzzer PROPERTIES FIXTURES_REQUIRED fuzzer)
endif()

if(NOT CMAKE_Fortran_COMPILER)
  message(STATUS "The Fortran tests and upsweep-bindings-speed: not built, as there is no Fortran compiler")
  upsweep_skip_test(bindings.fortran "no Fortran compiler was found")
  return()
endif()

enable_language(C Fortran)
add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2008;-Wall;-Wextra;-pedantic>"
  "$<$<AND:$<COMPILE_LANG_AND_ID:Fortran,GNU>,$<BOOL:${UPSWEEP_WERROR}>>:-Werror>")
upsweep_add_fortran_module(${PROJECT_BINARY_DIR}/upsweep.f90)
target_compile_options(upsweep_fortran PRIVATE -O0)  # it only passes calls on

add_library(upsweep_fortran_checks STATIC checks.f90)
target_link_libraries(upsweep_fortran_checks PUBLIC upsweep::fortran)

add_executable(upsweep-fortran-sorting-test sorting_test.f90)
target_link_libraries(upsweep-fortran-sorting-test PRIVATE upsweep_fortran_checks)
target_compile_options(upsweep-fortran-sorting-test PRIVATE -O0)  # it runs once, and is slow to optimise
add_test(NAME bindings.fortran.sorting COMMAND upsweep-fortran-sorting-test)

add_executable(upsweep-fortran-test module_test.f90)
target_link_libraries(upsweep-fortran-test PRIVATE upsweep_fortran_checks)
add_test(NAME bindings.fortran COMMAND upsweep-fortran-test)
add_opencl_test(fortran upsweep-fortran-test)
add_test(NAME bindings.fortran.no_stat
  COMMAND sh -c [["$0" fail 2>&1; echo "status $?"]] $<TARGET_FILE:upsweep-fortran-test>)
set_tests_properties(bindings.fortran.no_stat PROPERTIES
  PASS_REGULAR_EXPRESSION "^upsweep_map: expression, column 5: \"nothing\" is not defined.*status 1\n$")

add_executable(upsweep-bindings-speed speed/main.cpp speed/scan.c speed/scan.f90)
target_link_libraries(upsweep-bindings-speed PRIVATE upsweep::fortran CLI11::CLI11 fmt::fmt)
set_source_files_properties(speed/main.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise
add_test(NAME bindings.speed_runs COMMAND upsweep-bindings-speed --items 100000 --rounds 1)
