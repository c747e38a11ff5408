find_path(UPSWEEP_XXHASH_INCLUDE xxhash.h REQUIRED)
include_directories(${PROJECT_SOURCE_DIR}/examples/jobs)

add_executable(upsweep-bench-jobs heap.cpp main.cpp race.cpp serial.cpp)
target_include_directories(upsweep-bench-jobs SYSTEM PRIVATE ${UPSWEEP_XXHASH_INCLUDE})
target_link_libraries(upsweep-bench-jobs PRIVATE upsweep::upsweep CLI11::CLI11 fmt::fmt)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(race.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(serial.cpp PROPERTIES COMPILE_OPTIONS "${cpu_flags}")

if(CMAKE_CUDA_COMPILER)
  add_library(upsweep-bench-thrust STATIC thrust.cu)
  target_compile_options(upsweep-bench-thrust PRIVATE --extended-lambda)
  target_compile_definitions(upsweep-bench-thrust PRIVATE CCCL_DISABLE_NVTX INTERFACE BENCH_HAS_THRUST)
  target_include_directories(upsweep-bench-thrust PRIVATE $<TARGET_PROPERTY:upsweep-bench-cub,INCLUDE_DIRECTORIES>)
  target_link_libraries(upsweep-bench-thrust PRIVATE CUDA::cudart_static)
  target_link_libraries(upsweep-bench-jobs PRIVATE upsweep-bench-thrust)
endif()

add_test(NAME bench-jobs
  COMMAND upsweep-bench-jobs --repeats 1 --sales 300000 --customers 7000 --scale 13 --particles 30000)
