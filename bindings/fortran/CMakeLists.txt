# Assembles upsweep.f90. A compiled module suits only one compiler, so the source is what is installed, and building
# Upsweep needs no Fortran compiler.

set(header ${PROJECT_SOURCE_DIR}/core/include/upsweep/upsweep.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} text)
string(REGEX MATCHALL "UPSWEEP_[A-Z0-9_]+ = [0-9]+" definitions "${text}")
list(APPEND definitions ${upsweep_backend_constants})
set(constants "")
set(public_constants "")
foreach(definition IN LISTS definitions)
  string(REGEX REPLACE " .*" "" name "${definition}")
  string(APPEND constants "  integer(c_int), parameter :: ${definition}\n")
  string(APPEND public_constants "  public :: ${name}\n")
endforeach()

include(templates.cmake)
set(declarations "")
set(procedures "")
foreach(part text devices views buffers requests folds groups sorting)
  add_part(${part})
endforeach()

read_part(c_interface c_interface)
read_part(module module)
string(CONFIGURE "${c_interface}\n${module}" text @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/upsweep.f90 CONTENT "@text@" @ONLY)

include(upsweep-fortran.cmake)
upsweep_add_fortran_module(${PROJECT_BINARY_DIR}/upsweep.f90)
