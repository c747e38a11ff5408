# The package is put together in the build's python/upsweep, and installed as the component `python`.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3.1 CONFIG REQUIRED)
find_path(UPSWEEP_ABSEIL_INCLUDE absl/container/inlined_vector.h REQUIRED)  # only that header

set(sources arguments array calls dtype entry folds functions graph item launch module node player queues space
  tracing typing value)
list(TRANSFORM sources REPLACE ".+" "native/\\0.cpp")
nanobind_add_module(upsweep_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w -O2)
target_compile_options(upsweep_python PRIVATE -O2)
# GCC 12 misreads how nanobind moves an empty std::optional.
set_source_files_properties(native/module.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_include_directories(upsweep_python SYSTEM PRIVATE ${UPSWEEP_ABSEIL_INCLUDE})
target_link_libraries(upsweep_python PRIVATE upsweep upsweep_dynamic upsweep_ir)
upsweep_precompile(upsweep_python <absl/container/inlined_vector.h> <nanobind/nanobind.h>)

set(package ${PROJECT_BINARY_DIR}/python/upsweep)
set_target_properties(upsweep_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/upsweep
  upsweep/*.py upsweep/*.pyi upsweep/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/upsweep/${module} ${package}/${module} SYMBOLIC)
endforeach()

# The old kind of search path also serves the library's own dependencies, which have none.
target_link_options(upsweep_python PRIVATE LINKER:--disable-new-dtags)
set(only_python COMPONENT python EXCLUDE_FROM_ALL)
list(TRANSFORM modules PREPEND upsweep/)
install(FILES ${modules} DESTINATION upsweep ${only_python})
install(DIRECTORY licences DESTINATION upsweep ${only_python})
install(TARGETS upsweep_python LIBRARY DESTINATION upsweep ${only_python})
foreach(library IN ITEMS upsweep upsweep_cuda upsweep_hip upsweep_opencl)
  if(TARGET ${library})
    install(TARGETS ${library} LIBRARY DESTINATION upsweep/lib NAMELINK_SKIP ${only_python})
  endif()
endforeach()
install(CODE "set(file $<TARGET_FILE_NAME:upsweep>)\nset(soname $<TARGET_SONAME_FILE_NAME:upsweep>)" ${only_python})
install(SCRIPT bundle.cmake ${only_python})
