# What the compilers make of the public headers.

set(include ${PROJECT_SOURCE_DIR}/core/include)

# Only so that scripts/lint finds their compile commands.
add_library(upsweep-launch-samples OBJECT EXCLUDE_FROM_ALL headers.cpp mistakes.cpp)
target_link_libraries(upsweep-launch-samples PRIVATE upsweep::upsweep)

# headers_test(NAME COMPILER EXPECTED FLAG...) builds headers.cpp after every public header that the machine's SDKs
# allow, and fails on a warning. EXPECTED is what <upsweep/compiler.hpp> must say.
function(headers_test name compiler expected)
  if(NOT ${compiler})
    upsweep_skip_test(headers.${name} "no working ${name} was found")
    return()
  endif()
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${include} ${include}/upsweep/*.h*)
  set(flags ${ARGN})
  if(NOT compiler STREQUAL "hipcc")
    list(REMOVE_ITEM headers upsweep/hip.hpp)
  endif()
  list(REMOVE_ITEM headers upsweep/mpi.hpp upsweep/opencl.hpp)
  if(MPI_FOUND)
    list(APPEND headers upsweep/mpi.hpp)
    list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND "-isystem;" OUTPUT_VARIABLE mpi_includes)
    list(APPEND flags ${mpi_includes} -DOMPI_SKIP_MPICXX)
  endif()
  if(TARGET Sdk::opencl)
    list(APPEND headers upsweep/opencl.hpp)
    list(APPEND flags -DWITH_OPENCL -DCL_TARGET_OPENCL_VERSION=120)
  endif()
  list(TRANSFORM headers PREPEND "-include;")
  add_test(NAME headers.${name}
    COMMAND ${${compiler}} ${${compiler}_strict} ${flags} ${headers} -DEXPECTED_COMPILERS=${expected}
      -c ${CMAKE_CURRENT_SOURCE_DIR}/headers.cpp -o headers.${compiler}.o)
endfunction()

headers_test(g++ gxx UPSWEEP_HOST_COMPILER_GCC*UPSWEEP_DEVICE_COMPILER_NONE*UPSWEEP_OPENMP==1 -fopenmp)
headers_test(clang++ clangxx UPSWEEP_HOST_COMPILER_CLANG+UPSWEEP_DEVICE_COMPILER_NONE-UPSWEEP_OPENMP==2)
headers_test(nvcc nvcc UPSWEEP_DEVICE_COMPILER_NVCC)
headers_test(hipcc hipcc UPSWEEP_DEVICE_COMPILER_HIP -O0)

function(old_toolchain_test name message)
  add_test(NAME headers.${name}
    COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${ARGN}" -DINCLUDE=${include}
      -DMESSAGE=${message} -P ${CMAKE_CURRENT_SOURCE_DIR}/old_toolchain.cmake)
endfunction()

old_toolchain_test(old_standard "needs C++20" -std=c++17)
old_toolchain_test(old_compiler "or later" -std=c++20 -U__GNUC__ -D__GNUC__=9 -U__clang_major__ -D__clang_major__=9)

function(mistake_test name message)
  string(TOUPPER ${name} macro)
  add_test(NAME compile_fail.${name}
    COMMAND ${CMAKE_COMMAND} "-DCOMPILER=${CMAKE_CXX_COMPILER};-D${macro}" -DINCLUDE=${include}
      -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp -DMESSAGE=${message}
      -P ${PROJECT_SOURCE_DIR}/tests/compile_fail/check.cmake)
endfunction()

mistake_test(scalar_as_argument "or pass scalar.get()")
mistake_test(function_as_functor "launch a function with up::launch_kernel")
mistake_test(lambda_as_kernel "Launch a lambda with up::launch")
mistake_test(missing_argument "a different number of arguments")
