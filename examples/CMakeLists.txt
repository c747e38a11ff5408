find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_path(UPSWEEP_XXHASH_INCLUDE xxhash.h REQUIRED)

# Their work is in the kernels, and CLI11 is slow to optimise. To time one, build the demo preset.
if(UPSWEEP_BUILD_TESTS)
  add_compile_options(-O0)
endif()

add_executable(upsweep-tour tour.cpp)
target_link_libraries(upsweep-tour PRIVATE upsweep::upsweep)

add_executable(upsweep-demo demo/main.cpp demo/source.cpp)
target_include_directories(upsweep-demo SYSTEM PRIVATE ${UPSWEEP_XXHASH_INCLUDE})
target_link_libraries(upsweep-demo PRIVATE upsweep::upsweep CLI11::CLI11 fmt::fmt)

add_executable(upsweep-batched-scan batched_scan/main.cpp)
target_link_libraries(upsweep-batched-scan PRIVATE upsweep::upsweep CLI11::CLI11 fmt::fmt)

find_package(Threads REQUIRED)
add_executable(upsweep-scan-file scan_file/main.cpp)
target_link_libraries(upsweep-scan-file PRIVATE upsweep::upsweep CLI11::CLI11 fmt::fmt Threads::Threads)

if(TARGET upsweep::mpi)
  add_executable(upsweep-mpi-offsets mpi/offsets.cpp)
  target_link_libraries(upsweep-mpi-offsets PRIVATE upsweep::mpi)
endif()

add_subdirectory(jobs)

if(UPSWEEP_BUILD_TESTS)
  # For 1, 2, 3, 4: the sum of the squares, and y[i] = y[i-1] / 2 + x[i].
  add_test(NAME examples.tour COMMAND upsweep-tour)
  set_tests_properties(examples.tour PROPERTIES
    PASS_REGULAR_EXPRESSION "on [a-z0-9:]+: energy 30, smoothed 1 2\\.5 4\\.25 6\\.125\n")

  add_test(NAME examples.demo COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/demo/test.sh $<TARGET_FILE:upsweep-demo>)

  add_test(NAME examples.batched_scan COMMAND upsweep-batched-scan)

  foreach(backend auto opencl)
    add_test(NAME examples.scan_file.${backend}
      COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/scan_file/test.sh $<TARGET_FILE:upsweep-scan-file>)
    set_tests_properties(examples.scan_file.${backend} PROPERTIES ENVIRONMENT UPSWEEP_BACKEND=${backend})
  endforeach()
  set_tests_properties(examples.scan_file.opencl PROPERTIES SKIP_REGULAR_EXPRESSION "opencl cannot start")
endif()
