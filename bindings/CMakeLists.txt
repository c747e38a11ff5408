# The C interface, and the side of the Fortran module that is in C++, are part of libupsweep.so.
add_library(upsweep_c OBJECT
  c/boundary.cpp c/buffers.cpp c/devices.cpp c/native.cpp c/primitives.cpp c/request.cpp
  expression/lexer.cpp expression/literal.cpp expression/names.cpp expression/parser.cpp
  fortran/native.cpp)
target_include_directories(upsweep_c PRIVATE .)
target_link_libraries(upsweep_c PRIVATE upsweep_ir)
upsweep_precompile(upsweep_c)
target_link_libraries(upsweep PRIVATE $<BUILD_INTERFACE:upsweep_c>)

add_subdirectory(fortran)
if(UPSWEEP_PYTHON)
  add_subdirectory(python)
endif()
