# The CUDA and HIP plugins, as built, on each release of their vendors' libraries. The drivers are fakes.

include(GoogleTest)

add_compile_options(-O0)
set(fakes ${CMAKE_CURRENT_BINARY_DIR}/fakes)

add_library(upsweep_machine STATIC machine.cpp)
target_compile_definitions(upsweep_machine
  PRIVATE FAKES_FOLDER="${fakes}" PLUGINS_FOLDER="$<TARGET_FILE_DIR:upsweep>")
target_link_libraries(upsweep_machine PUBLIC upsweep::upsweep upsweep_gpu upsweep_shell GTest::gmock_main)

# Makes FOLDER/libNAME.so.SOVERSION for the tests of VENDOR, from the remaining arguments.
function(upsweep_add_fake vendor folder name soversion version)
  set(target upsweep_fake_${name}_${version})
  add_library(${target} SHARED ${ARGN})
  target_compile_definitions(${target} PRIVATE FAKE_VERSION=${version})
  target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:Sdk::${name}_headers>)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${soversion} LIBRARY_OUTPUT_DIRECTORY ${fakes}/${folder})
  add_dependencies(upsweep-toolkits-${vendor} ${target})
endfunction()

# One process for each test. The remaining arguments are its properties.
function(upsweep_add_toolkit_tests vendor filter)
  gtest_discover_tests(upsweep-toolkits-${vendor} TEST_PREFIX toolkits. TEST_FILTER ${filter} NO_PRETTY_VALUES
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 120 ${ARGN})
endfunction()

if(TARGET upsweep_cuda)
  set(libcuda "")
  if(TARGET Sdk::libcuda)
    get_target_property(libcuda Sdk::libcuda IMPORTED_LOCATION)
  endif()
  add_executable(upsweep-toolkits-cuda cuda_test.cpp)
  target_compile_definitions(upsweep-toolkits-cuda
    PRIVATE NVRTC12="${nvrtc12}" NVRTC13="${nvrtc13}" LIBCUDA="${libcuda}")
  target_link_libraries(upsweep-toolkits-cuda PRIVATE upsweep_machine upsweep_cuda_api)
  foreach(version 11040 12000 12080 13000)
    upsweep_add_fake(cuda cuda${version} cuda 1 ${version} fake_cuda.cpp)
  endforeach()
  upsweep_add_toolkit_tests(cuda *)
else()
  upsweep_skip_test(toolkits.cuda "the CUDA backend is not built")
endif()

if(TARGET upsweep_hip AND UPSWEEP_HIP_PLATFORM STREQUAL "AMD")
  add_executable(upsweep-toolkits-hip hip_test.cpp)
  target_compile_definitions(upsweep-toolkits-hip PRIVATE HIPRTC5="${hiprtc5}" HIPRTC6="${hiprtc6}")
  target_link_libraries(upsweep-toolkits-hip PRIVATE upsweep_machine upsweep_hip_api)
  upsweep_add_fake(hip rocm5/lib amdhip64 5 50221153 fake_hip.cpp fake_hiprtc.cpp)
  upsweep_add_fake(hip rocm6/lib amdhip64 6 60342134 fake_hip.cpp)
  upsweep_add_fake(hip rocm6/lib hiprtc 6 60342134 fake_hiprtc.cpp)
  upsweep_add_fake(hip rocm7/lib amdhip64 7 70051831 fake_hip.cpp)
  upsweep_add_fake(hip rocm7/lib hiprtc 7 70051831 fake_hiprtc.cpp)

  upsweep_add_toolkit_tests(hip -*RealRocm6:*TheLoaderFinds)
  upsweep_add_toolkit_tests(hip *RealRocm6 ENVIRONMENT "${rocm6_environment}")
  upsweep_add_toolkit_tests(hip *TheLoaderFinds
    ENVIRONMENT LD_LIBRARY_PATH=${fakes}/rocm5/lib:${fakes}/rocm6/lib:${fakes}/rocm7/lib)
else()
  upsweep_skip_test(toolkits.hip "the HIP backend is not built for AMD's GPUs")
endif()
