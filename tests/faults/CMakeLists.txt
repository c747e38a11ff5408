add_library(upsweep_fault_work STATIC work.cpp)
target_include_directories(upsweep_fault_work PUBLIC $<TARGET_PROPERTY:upsweep,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_features(upsweep_fault_work PUBLIC cxx_std_20)
target_compile_options(upsweep_fault_work PUBLIC -O1)
target_link_libraries(upsweep_fault_work PUBLIC GTest::gtest_main)

add_executable(upsweep-faults-test
  bounds_test.cpp fake_vendor.cpp heap.cpp injection_test.cpp lifetime_test.cpp pool_test.cpp shortage_test.cpp
  threads_test.cpp)
target_link_libraries(upsweep-faults-test PRIVATE upsweep_fault_work upsweep_cpu upsweep_runtime upsweep_gpu)
add_test(NAME faults COMMAND upsweep-faults-test)
set_tests_properties(faults PROPERTIES
  ENVIRONMENT "UPSWEEP_CACHE_MIB=0;UPSWEEP_CPU_COMPILER=off" TIMEOUT 600)

# tests/opencl runs it.
if(TARGET upsweep_opencl)
  add_executable(upsweep-opencl-faults-test opencl_sharing_test.cpp opencl_shim.cpp opencl_test.cpp)
  # The program calls nothing of the loader's by name, and the shim must still find it.
  target_link_options(upsweep-opencl-faults-test PRIVATE LINKER:--no-as-needed)
  target_link_libraries(upsweep-opencl-faults-test PRIVATE upsweep_fault_work upsweep::upsweep Sdk::opencl ${CMAKE_DL_LIBS})
  set_target_properties(upsweep-opencl-faults-test PROPERTIES ENABLE_EXPORTS ON)
endif()
