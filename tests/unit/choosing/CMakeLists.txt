# Choosing and opening a device, among stand-ins. The program holds the runtime, and so finds them beside itself.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(upsweep-choosing-test builtin.cpp fork_test.cpp presence_test.cpp warning_test.cpp)
target_link_libraries(upsweep-choosing-test PRIVATE upsweep_runtime GTest::gtest_main)
add_test(NAME unit.choosing COMMAND upsweep-choosing-test)

foreach(name cuda opencl)
  add_library(upsweep-stand-in-${name} MODULE plugin.cpp)
  target_link_libraries(upsweep-stand-in-${name} PRIVATE upsweep_ir)
  target_include_directories(upsweep-stand-in-${name} PRIVATE ${PROJECT_SOURCE_DIR}/backends)
  target_compile_definitions(upsweep-stand-in-${name} PRIVATE VARIABLE="STAND_IN_${name}")
  set_target_properties(upsweep-stand-in-${name} PROPERTIES OUTPUT_NAME upsweep_${name})
  upsweep_limit_exports(upsweep-stand-in-${name})
  add_dependencies(upsweep-choosing-test upsweep-stand-in-${name})
endforeach()
