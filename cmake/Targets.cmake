# Settings that all of Upsweep's own targets share.

include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree has the layout of an installed one: the library looks for its plugins beside itself.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# These come after the user's flags, so that no -ffast-math of theirs changes a result.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off;-Wall;-Wextra;-Wconversion;-Wshadow>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${UPSWEEP_WERROR}>>:-Werror>")

upsweep_choice(UPSWEEP_SANITIZER "What instruments the host code; address brings UBSan too" none address thread)
set(sanitizer_flags "")
if(UPSWEEP_SANITIZER STREQUAL "ADDRESS")
  set(sanitizer_flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(UPSWEEP_SANITIZER STREQUAL "THREAD")
  set(sanitizer_flags -fsanitize=thread)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizer_flags}>")
add_link_options("$<$<LINK_LANGUAGE:CXX>:${sanitizer_flags}>")

# Installed programs find the library wherever the tree is moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN/${bin_to_lib})

# For a target of many files. Further arguments are headers that nearly all of those include.
function(upsweep_precompile target)
  target_precompile_headers(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled.hpp ${ARGN})
endfunction()

# Keeps a shared library's exports to those that exports.map allows.
function(upsweep_limit_exports target)
  set(map ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${map})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()

# upsweep_add_plugin(NAME SOURCES ... LIBRARIES ...) makes the target upsweep_NAME: libupsweep_NAME.so, which the
# library loads from its own folder. A plugin must not link `upsweep`.
function(upsweep_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(plugin upsweep_${name})
  add_library(${plugin} MODULE ${arg_SOURCES})
  target_link_libraries(${plugin} PRIVATE ${arg_LIBRARIES})
  target_link_options(${plugin} PRIVATE LINKER:--no-undefined)
  upsweep_limit_exports(${plugin})
  # An installed plugin names no folder of the machine that built it.
  set_target_properties(${plugin} PROPERTIES INSTALL_RPATH "")
  # Nothing links a plugin, so a build of one program would otherwise leave it out.
  add_dependencies(upsweep ${plugin})
  install(TARGETS ${plugin} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()
