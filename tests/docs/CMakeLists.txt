# Compiles the code in the manual, and checks that the manual names every function of C and Fortran.

# page_test(NAME PAGE LANGUAGE COMPILER...) gives COMPILER the page's code in LANGUAGE.
function(page_test name page language)
  add_test(NAME docs.${name}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/compile.sh ${name} ${PROJECT_SOURCE_DIR}/${page} ${language} ${ARGN})
endfunction()

set(include -I${PROJECT_SOURCE_DIR}/core/include)
set(cxx ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${include})
set(context -include ${CMAKE_CURRENT_SOURCE_DIR}/context.hpp)

page_test(README README.md cpp ${cxx})

# Any page with C++ in it is tested, so a new one cannot be forgotten.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  file(STRINGS ${page} blocks REGEX "^```cpp$")
  file(STRINGS ${page} uses_cuda REGEX "^#include <upsweep/cuda.hpp>")
  file(STRINGS ${page} uses_mpi REGEX "^#include <upsweep/mpi.hpp>")
  if(NOT blocks)
    # There is nothing to compile.
  elseif(uses_cuda AND NOT nvcc)
    upsweep_skip_test(docs.${name} "no working nvcc was found")
  elseif(uses_cuda)
    page_test(${name} docs/${name}.md cpp ${nvcc} -c ${context})
  elseif(uses_mpi AND NOT MPI_FOUND)
    upsweep_skip_test(docs.${name} "no MPI was found")
  else()
    list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi)
    page_test(${name} docs/${name}.md cpp ${cxx} ${mpi} -DOMPI_SKIP_MPICXX ${context})
  endif()
endforeach()

page_test(c docs/c-and-fortran.md c ${CMAKE_CXX_COMPILER} -x c -std=c99 -pedantic-errors -fsyntax-only ${include})

if(CMAKE_Fortran_COMPILER MATCHES "gfortran|f95")
  page_test(fortran docs/c-and-fortran.md fortran
    ${CMAKE_Fortran_COMPILER} -std=f2008 -fsyntax-only ${PROJECT_BINARY_DIR}/upsweep.f90)
else()
  upsweep_skip_test(docs.fortran "gfortran was not found")
endif()

add_test(NAME docs.functions
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/functions.sh WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
