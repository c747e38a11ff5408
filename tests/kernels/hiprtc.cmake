# Compiles the kernels for AMD's GPUs: with the ROCm that the backend is built against, and with ROCm 6 for newer ones.

# Only a full run has the tests in the filter `long`. The remaining arguments are the libraries that give it hipRTC.
function(upsweep_add_hiprtc_test name cdna rdna long)
  set(program upsweep-${name}-test)
  add_executable(${program} hiprtc_test.cpp code_object.cpp $<TARGET_OBJECTS:upsweep_hip_compiler>)
  target_compile_definitions(${program}
    PRIVATE CDNA_ARCHITECTURE="${cdna}" RDNA_ARCHITECTURE="${rdna}" LLVM_OBJDUMP="${llvm_objdump}")
  target_link_libraries(${program} PRIVATE upsweep_samples upsweep_shell GTest::gmock_main ${ARGN})
  add_test(NAME kernels.${name} COMMAND ${program} --gtest_filter=-*Disassembly*:${long})
  add_test(NAME kernels.${name}.rest ${only_in_full} COMMAND ${program} --gtest_filter=${long})
  if(llvm_objdump)
    add_test(NAME kernels.${name}.disassembly COMMAND ${program} --gtest_filter=*Disassembly*)
  else()
    upsweep_skip_test(kernels.${name}.disassembly "llvm-objdump was not found")
  endif()
endfunction()

if(NOT TARGET Sdk::hip OR UPSWEEP_HIP_PLATFORM STREQUAL "NVIDIA")
  upsweep_skip_test(kernels.hiprtc "the HIP backend is not built for AMD's GPUs")
  upsweep_skip_test(kernels.hiprtc-rocm6 "the HIP backend is not built for AMD's GPUs")
  return()
endif()

find_program(llvm_objdump NAMES llvm-objdump llvm-objdump-15 PATHS ${ROCM_PATH} ENV ROCM_PATH /opt/rocm
  PATH_SUFFIXES llvm/bin NO_CACHE)
upsweep_add_hiprtc_test(hiprtc gfx90a gfx1030 *For32Lanes:*TwoPasses Sdk::hip)

set(rocm6 ${UPSWEEP_ROCM6_PREFIX}/lib)
if(UPSWEEP_ROCM6_PREFIX AND EXISTS ${rocm6}/libhiprtc.so)
  # hipRTC's interface is the same in every release, so the libraries need no headers of their own. Those from
  # conda-forge need the newer C++ library that comes with them.
  file(GLOB cxx_library ${rocm6}/libstdc++.so.6)
  upsweep_add_hiprtc_test(hiprtc-rocm6 gfx942 gfx1100 *For64Lanes:*TwoPasses
    ${rocm6}/libhiprtc.so ${rocm6}/libamdhip64.so ${cxx_library})
else()
  upsweep_skip_test(kernels.hiprtc-rocm6 "UPSWEEP_ROCM6_PREFIX does not name a folder with lib/libhiprtc.so")
endif()
