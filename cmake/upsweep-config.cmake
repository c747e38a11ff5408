# Gives the target upsweep::upsweep and, to a project that has enabled Fortran, upsweep::fortran.
# The public headers depend on no other package.
include("${CMAKE_CURRENT_LIST_DIR}/upsweep-targets.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/upsweep-fortran.cmake")
get_target_property(_upsweep_includes upsweep::upsweep INTERFACE_INCLUDE_DIRECTORIES)
list(GET _upsweep_includes 0 _upsweep_includes)
upsweep_add_fortran_module("${_upsweep_includes}/upsweep/upsweep.f90")
unset(_upsweep_includes)
