# The user's own kernels, and the public headers under each compiler.

include(compilers.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# These files are mostly templates that run once.
add_compile_options(-O0)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)

add_library(upsweep-launch-main OBJECT main.cpp host_build.cpp)
target_link_libraries(upsweep-launch-main PUBLIC upsweep_harness)

# launch_test(NAME PROGRAM BACKEND SUITE...) is skipped where the backend has no device. The host's program finds that
# out, as another may not load without a driver.
function(launch_test name program backend)
  list(TRANSFORM ARGN APPEND ".*")
  list(JOIN ARGN : filter)
  add_test(NAME launch.${name}
    COMMAND sh -c [["$0" "$2" --gtest_list_tests >/dev/null || exec "$0" "$2"; exec "$1" "$2" --gtest_filter="$3"]]
      $<TARGET_FILE:upsweep-launch-host> $<TARGET_FILE:${program}> ${backend} ${filter})
  set_tests_properties(launch.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_executable(upsweep-launch-host portable_test.cpp cpu_test.cpp)
target_link_libraries(upsweep-launch-host PRIVATE upsweep-launch-main OpenMP::OpenMP_CXX)
launch_test(host.cpu upsweep-launch-host cpu Functor Function Cpu Interleaving)
launch_test(host.opencl upsweep-launch-host opencl NoFunctor NoFunction)

if(TARGET Sdk::opencl)
  target_sources(upsweep-launch-host PRIVATE opencl_test.cpp)
  target_link_libraries(upsweep-launch-host PRIVATE Sdk::opencl)
  launch_test(cl_kernel upsweep-launch-host opencl Cl)
else()
  upsweep_skip_test(launch.cl_kernel "the OpenCL backend is not built")
endif()

if(nvcc)
  add_executable(upsweep-launch-fake-driver fake_driver_test.cpp)
  target_include_directories(upsweep-launch-fake-driver SYSTEM PRIVATE ${cuda_include})
  target_link_libraries(upsweep-launch-fake-driver PRIVATE upsweep-launch-main)
  launch_test(fake_driver upsweep-launch-fake-driver cpu FakeDriver)
else()
  upsweep_skip_test(launch.fake_driver "no working nvcc was found")
endif()

# The portable tests as COMPILER builds them, on each kind of queue. The remaining arguments are its runtime.
function(device_compiler_tests compiler backend)
  if(NOT ${compiler})
    upsweep_skip_test(launch.${compiler} "no working ${compiler} was found")
    return()
  endif()
  set(program upsweep-launch-${compiler})
  get_target_property(gtest_includes GTest::gtest INTERFACE_INCLUDE_DIRECTORIES)
  list(REMOVE_ITEM gtest_includes ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM gtest_includes PREPEND "-isystem;")
  upsweep_compile(${compiler} portable_test.cpp ${compiler}.o
    ${${compiler}_object} -I${PROJECT_SOURCE_DIR}/tests/conformance ${gtest_includes})
  add_executable(${program} ${CMAKE_CURRENT_BINARY_DIR}/${compiler}.o)
  target_link_libraries(${program} PRIVATE upsweep-launch-main ${ARGN})
  launch_test(${compiler}.cpu ${program} cpu Functor NoFunction)
  launch_test(${compiler}.opencl ${program} opencl NoFunctor NoFunction)
  launch_test(${compiler}.${backend} ${program} ${backend} Functor Function Gpu)
endfunction()

device_compiler_tests(nvcc cuda ${cudart} ${CMAKE_DL_LIBS} rt pthread)
device_compiler_tests(hipcc hip Sdk::hip)

# A function from a module that COMPILER builds, launched through SDK.
function(module_test name compiler backend sdk)
  if(NOT ${compiler} OR NOT TARGET ${sdk})
    upsweep_skip_test(launch.${name} "${compiler} or the ${backend} driver's library was not found")
    return()
  endif()
  set(program upsweep-launch-${backend}-module)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${backend}.module)
  upsweep_compile(${compiler} module.cu ${backend}.module ${${compiler}_module})
  add_executable(${program} module_test.cpp ${file})
  target_compile_definitions(${program} PRIVATE MODULE_FILE="${file}")
  target_link_libraries(${program} PRIVATE upsweep-launch-main ${sdk})
  launch_test(${name} ${program} ${backend} Module)
endfunction()

module_test(cu_function nvcc cuda Sdk::cuda_driver)
module_test(hip_function hipcc hip Sdk::hip)

include(headers.cmake)
