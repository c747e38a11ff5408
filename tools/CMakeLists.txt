# A project that embeds Upsweep need not have the packages that only this tool uses.
if(PROJECT_IS_TOP_LEVEL OR UPSWEEP_BUILD_TESTS)
  set(need REQUIRED)
else()
  set(need QUIET)
endif()
find_package(CLI11 ${need})
find_package(nlohmann_json ${need})
find_package(fmt REQUIRED)
if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND)
  message(STATUS "upsweep-info: not built, as it needs CLI11 and nlohmann-json")
  return()
endif()

add_executable(upsweep-info info.cpp)
target_link_libraries(upsweep-info PRIVATE upsweep::upsweep CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(upsweep-info PRIVATE -O0)  # it has no work to speed up, and is slow to optimise

install(TARGETS upsweep-info)

if(UPSWEEP_BUILD_TESTS)
  foreach(form text json)
    add_test(NAME info.${form} COMMAND ${CMAKE_COMMAND} -DINFO=$<TARGET_FILE:upsweep-info> -DFORM=${form}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/test.cmake)
  endforeach()
endif()
