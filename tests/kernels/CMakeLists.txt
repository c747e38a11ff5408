add_compile_options(-O0)  # the work is in the vendors' compilers

add_library(upsweep_samples STATIC samples.cpp)
target_include_directories(upsweep_samples PUBLIC .)
target_link_libraries(upsweep_samples PUBLIC upsweep_runtime upsweep_gpu)

if(TARGET upsweep_cuda_api)
  add_executable(upsweep-nvrtc-test nvrtc_test.cpp)
  target_link_libraries(upsweep-nvrtc-test PRIVATE upsweep_samples upsweep_cuda_api GTest::gtest_main)
endif()
# Each release compiles for the oldest GPU that it knows, and the later one for Hopper. A full run has both do that.
set(left_out_12 *Turing:*Hopper)
set(left_out_13 *Volta)
foreach(major 12 13)
  if(TARGET upsweep_cuda_api AND nvrtc${major})
    add_test(NAME kernels.nvrtc${major} COMMAND upsweep-nvrtc-test --gtest_filter=-${left_out_${major}})
    set_tests_properties(kernels.nvrtc${major} PROPERTIES ENVIRONMENT UPSWEEP_NVRTC=${nvrtc${major}})
  else()
    upsweep_skip_test(kernels.nvrtc${major} "NVRTC ${major} was not found, or the CUDA backend is not built")
  endif()
endforeach()
if(TARGET upsweep_cuda_api AND nvrtc12)
  add_test(NAME kernels.nvrtc12.rest ${only_in_full} COMMAND upsweep-nvrtc-test --gtest_filter=*Hopper)
  set_tests_properties(kernels.nvrtc12.rest PROPERTIES ENVIRONMENT UPSWEEP_NVRTC=${nvrtc12})
endif()

foreach(tool memcheck racecheck synccheck initcheck)
  add_test(NAME kernels.${tool}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/sanitize.sh $<TARGET_FILE:upsweep-conformance> ${tool})
  set_tests_properties(kernels.${tool} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_library(upsweep_shell STATIC shell.cpp)
target_include_directories(upsweep_shell PUBLIC .)

include(hiprtc.cmake)
