# Gives the target upsweep::upsweep and, to a project that has enabled Fortran, upsweep::fortran.
# The component `mpi` adds upsweep::mpi. Nothing else depends on another package.
include("${CMAKE_CURRENT_LIST_DIR}/upsweep-targets.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/upsweep-fortran.cmake")
get_target_property(_upsweep_includes upsweep::upsweep INTERFACE_INCLUDE_DIRECTORIES)
list(GET _upsweep_includes 0 _upsweep_includes)
upsweep_add_fortran_module("${_upsweep_includes}/upsweep/upsweep.f90")
unset(_upsweep_includes)

if("mpi" IN_LIST upsweep_FIND_COMPONENTS)
  include("${CMAKE_CURRENT_LIST_DIR}/upsweep-mpi.cmake")
  set(upsweep_mpi_FOUND ${MPI_CXX_FOUND})
  if(upsweep_FIND_REQUIRED_mpi AND NOT upsweep_mpi_FOUND)
    set(upsweep_FOUND FALSE)
    set(upsweep_NOT_FOUND_MESSAGE "The component mpi needs an MPI for C++, such as libopenmpi-dev, and found none.")
  endif()
endif()
