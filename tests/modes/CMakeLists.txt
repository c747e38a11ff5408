# Programs that are built in libstdc++'s other modes, against the ordinary library. GoogleTest has only the one mode.

# A program's own default, which lets the linker take one file's inline function for another's.
set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_VISIBILITY_INLINES_HIDDEN OFF)

add_library(upsweep_ordinary_mode OBJECT describe.cpp)
target_link_libraries(upsweep_ordinary_mode PUBLIC upsweep::upsweep)
target_compile_definitions(upsweep_ordinary_mode PRIVATE DESCRIBE=describe_in_ordinary_mode)

function(mode_test name)
  add_executable(upsweep-mode-${name} program.cpp describe.cpp)
  target_link_libraries(upsweep-mode-${name} PRIVATE upsweep_ordinary_mode)
  target_compile_definitions(upsweep-mode-${name} PRIVATE DESCRIBE=describe_in_own_mode ${ARGN})
  add_test(NAME modes.${name} COMMAND upsweep-mode-${name})
endfunction()

mode_test(debug _GLIBCXX_DEBUG)
mode_test(old_abi _GLIBCXX_USE_CXX11_ABI=0)
mode_test(old_abi_debug _GLIBCXX_USE_CXX11_ABI=0 _GLIBCXX_DEBUG)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_test(NAME modes.exports COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh
    $<TARGET_FILE:upsweep> ${PROJECT_SOURCE_DIR}/core/include ${CMAKE_CXX_COMPILER})
else()
  upsweep_skip_test(modes.exports "it reads GCC's dump of the classes")
endif()
