# Compiles the kernels for AMD's GPUs: with the machine's own ROCm, and with ROCm 6 for newer ones.

if(NOT TARGET upsweep_hip_api OR UPSWEEP_HIP_PLATFORM STREQUAL "NVIDIA")
  upsweep_skip_test(kernels.hiprtc "the HIP backend is not built for AMD's GPUs")
  upsweep_skip_test(kernels.hiprtc-rocm6 "the HIP backend is not built for AMD's GPUs")
  return()
endif()

find_program(llvm_objdump NAMES llvm-objdump-15 llvm-objdump HINTS ${ROCM_PATH} ENV ROCM_PATH /opt/rocm
  PATH_SUFFIXES llvm/bin NAMES_PER_DIR NO_CACHE)
add_executable(upsweep-hiprtc-test hiprtc_test.cpp code_object.cpp)
target_compile_definitions(upsweep-hiprtc-test PRIVATE LLVM_OBJDUMP="${llvm_objdump}")
target_link_libraries(upsweep-hiprtc-test PRIVATE upsweep_samples upsweep_shell upsweep_hip_api GTest::gmock_main)

# Only a full run has the tests in the filter `long`. The remaining arguments are their environment.
function(upsweep_add_hiprtc_tests name long disassembly)
  set(tests kernels.${name} kernels.${name}.rest)
  add_test(NAME kernels.${name} COMMAND upsweep-hiprtc-test --gtest_filter=-*Disassembly*:${long})
  add_test(NAME kernels.${name}.rest ${only_in_full} COMMAND upsweep-hiprtc-test --gtest_filter=${long})
  if(llvm_objdump)
    add_test(NAME kernels.${name}.disassembly COMMAND upsweep-hiprtc-test --gtest_filter=${disassembly})
    list(APPEND tests kernels.${name}.disassembly)
  else()
    upsweep_skip_test(kernels.${name}.disassembly "llvm-objdump was not found")
  endif()
  set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

upsweep_add_hiprtc_tests(hiprtc *For32Lanes:*TwoPasses Disassembly.*)
if(hiprtc6)
  upsweep_add_hiprtc_tests(hiprtc-rocm6 *For64Lanes:*TwoPasses *Disassembly*
    ROCM_PATH=${UPSWEEP_ROCM6_PREFIX} ${rocm6_environment} CDNA_ARCHITECTURE=gfx942 RDNA_ARCHITECTURE=gfx1100)
else()
  upsweep_skip_test(kernels.hiprtc-rocm6 "UPSWEEP_ROCM6_PREFIX does not name a folder with lib/libhiprtc.so.6")
endif()
