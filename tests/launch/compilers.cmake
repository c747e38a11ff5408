# The compilers, besides the project's, that build these tests. Each of `gxx`, `clangxx`, `hipcc` and, from
# cmake/Nvcc.cmake, `nvcc` is false, or a command that compiles C++20 with the warnings on. CMake's own support for HIP
# does not take Debian's hipcc.
#
# COMPILER_strict makes warnings errors. COMPILER_object and COMPILER_module choose what a device compiler writes.

set(common -std=c++20 -I${PROJECT_SOURCE_DIR}/core/include)
set(warnings -Wall -Wextra -Wconversion -Wshadow)

find_program(gxx g++ NO_CACHE)
find_program(clangxx clang++ NO_CACHE)
if(TARGET Sdk::hip AND UPSWEEP_HIP_PLATFORM STREQUAL "AMD")
  find_program(hipcc hipcc NO_CACHE PATH_SUFFIXES bin HINTS ${ROCM_PATH} ENV ROCM_PATH /opt/rocm)
endif()

foreach(host gxx clangxx)
  if(${host})
    list(APPEND ${host} ${common} ${warnings})
    set(${host}_strict -Werror)
  endif()
endforeach()

if(nvcc)
  list(JOIN warnings , host_warnings)
  list(APPEND nvcc -Xcompiler=${host_warnings})
  set(nvcc_strict -Werror=all-warnings -Xcompiler=-Werror)
  set(nvcc_object -c -Xcompiler=-fPIC)
  set(nvcc_module -fatbin)
endif()

if(hipcc)
  list(APPEND hipcc ${common} -x hip ${warnings})
  set(hipcc_strict -Werror)
  set(hipcc_object -c -fPIC -O0)
  set(hipcc_module --genco)
  # Left to itself, hipcc compiles for the machine's own GPUs.
  if(NOT EXISTS /dev/kfd)
    list(APPEND hipcc --offload-arch=gfx90a)
  endif()
endif()

# upsweep_compile(COMPILER SOURCE OUTPUT FLAG...) makes OUTPUT in the current binary folder.
function(upsweep_compile compiler source output)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${output})
  if(UPSWEEP_WERROR)
    set(strict ${${compiler}_strict})
  endif()
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/include/* ${CMAKE_CURRENT_SOURCE_DIR}/*.hpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${${compiler}} ${strict} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
    DEPENDS ${source} ${headers} ../conformance/support/harness.hpp VERBATIM)
endfunction()
