add_compile_options(-O0)  # the work is in the vendors' compilers

add_library(upsweep_samples STATIC samples.cpp)
target_include_directories(upsweep_samples PUBLIC .)
target_link_libraries(upsweep_samples PUBLIC upsweep_runtime upsweep_gpu)

if(TARGET upsweep_cuda_compiler)
  add_executable(upsweep-nvrtc-test nvrtc_test.cpp)
  target_link_libraries(upsweep-nvrtc-test PRIVATE upsweep_samples upsweep_cuda_compiler Sdk::nvrtc GTest::gtest_main)
  add_test(NAME kernels.nvrtc COMMAND upsweep-nvrtc-test)
else()
  upsweep_skip_test(kernels.nvrtc "NVRTC was not found, or UPSWEEP_CUDA is OFF")
endif()

foreach(tool memcheck racecheck synccheck initcheck)
  add_test(NAME kernels.${tool}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/sanitize.sh $<TARGET_FILE:upsweep-conformance> ${tool})
  set_tests_properties(kernels.${tool} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_library(upsweep_shell STATIC shell.cpp)
target_include_directories(upsweep_shell PUBLIC .)

include(hiprtc.cmake)
