# Upsweep on streams and memory that a program made for itself.

add_executable(upsweep-interop-cpu cpu_test.cpp)
target_link_libraries(upsweep-interop-cpu PRIVATE upsweep_harness GTest::gtest_main)
target_compile_options(upsweep-interop-cpu PRIVATE -O0)
add_test(NAME interop.cpu COMMAND upsweep-interop-cpu)

# tests/opencl runs it, with a driver of its choice.
if(TARGET upsweep_opencl)
  add_executable(upsweep-interop-opencl opencl_test.cpp)
  target_link_libraries(upsweep-interop-opencl PRIVATE upsweep_harness Sdk::opencl GTest::gtest_main)
  target_compile_options(upsweep-interop-opencl PRIVATE -O0)
endif()

if(CMAKE_CUDA_COMPILER)
  add_executable(upsweep-interop-cuda cuda_test.cu)
  target_link_libraries(upsweep-interop-cuda PRIVATE upsweep_harness CUDA::cudart_static)
  target_compile_options(upsweep-interop-cuda PRIVATE -Xcompiler=-O0)
  add_test(NAME interop.cuda COMMAND upsweep-interop-cuda)
  set_tests_properties(interop.cuda PROPERTIES SKIP_RETURN_CODE 77)
else()
  upsweep_skip_test(interop.cuda "no working toolkit of CUDA 12.9 or later was found")
endif()
