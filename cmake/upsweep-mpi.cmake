# Gives the target upsweep::mpi, if there is an MPI. It is only a header, so it suits whichever MPI its user has.

find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND NOT TARGET upsweep::mpi)
  add_library(upsweep::mpi INTERFACE IMPORTED GLOBAL)
  target_link_libraries(upsweep::mpi INTERFACE upsweep::upsweep MPI::MPI_CXX)
endif()
