# Uses Upsweep as other projects do. Each test is the function of that name in cases.sh.

set(plugins "")
foreach(backend IN LISTS upsweep_plugins)
  if(TARGET upsweep_${backend})
    string(APPEND plugins " ${backend}")
  endif()
endforeach()

add_executable(upsweep-example-in-cpp example_in_cpp.cpp)
target_link_libraries(upsweep-example-in-cpp PRIVATE upsweep::upsweep)

set(environment
  CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND} CTEST=${CMAKE_CTEST_COMMAND} VERSION=${PROJECT_VERSION}
  CMAKE_GENERATOR=${CMAKE_GENERATOR} CXX=${CMAKE_CXX_COMPILER}
  CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
  SOURCE=${PROJECT_SOURCE_DIR} BUILD_DIR=${PROJECT_BINARY_DIR} WORK=${CMAKE_CURRENT_BINARY_DIR}/work
  BINDIR=${CMAKE_INSTALL_BINDIR} LIBDIR=${CMAKE_INSTALL_LIBDIR} PLUGINS=${plugins} HIP_PLATFORM=${UPSWEEP_HIP_PLATFORM}
  EXAMPLE_IN_CPP=$<TARGET_FILE:upsweep-example-in-cpp> FC=${CMAKE_Fortran_COMPILER})

# package_test(CASE PROPERTY VALUE ...)
function(package_test case)
  add_test(NAME package.${case} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cases.sh ${case})
  set_tests_properties(package.${case} PROPERTIES ENVIRONMENT "${environment}" LABELS package ${ARGN})
endfunction()

package_test(install_and_move FIXTURES_SETUP installed_tree)
package_test(find_package FIXTURES_REQUIRED installed_tree)
package_test(exports FIXTURES_REQUIRED installed_tree)
package_test(names_no_checkout FIXTURES_REQUIRED installed_tree)
package_test(links_no_toolkit FIXTURES_REQUIRED installed_tree)
package_test(soname FIXTURES_REQUIRED installed_tour)
if(PROJECT_IS_TOP_LEVEL)
  package_test(cpack)
endif()
package_test(pkg_config FIXTURES_REQUIRED installed_tree FIXTURES_SETUP installed_tour)
package_test(c_example FIXTURES_REQUIRED installed_tree)
if(CMAKE_Fortran_COMPILER)
  package_test(fortran_example FIXTURES_REQUIRED installed_tree)
else()
  upsweep_skip_test(package.fortran_example "no Fortran compiler was found")
endif()
if(MPI_FOUND)
  package_test(mpi_example FIXTURES_REQUIRED installed_tree)
  set_property(TEST package.mpi_example APPEND PROPERTY ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE} ${mpi_environment})
else()
  upsweep_skip_test(package.mpi_example "no MPI was found")
endif()
package_test(backend_not_built FIXTURES_REQUIRED installed_tour)
package_test(no_gpu_library FIXTURES_REQUIRED installed_tour)
if(TARGET upsweep_opencl)
  package_test(no_device FIXTURES_REQUIRED installed_tour)
else()
  upsweep_skip_test(package.no_device "the OpenCL backend is not built")
endif()
package_test(fetch_content FIXTURES_SETUP fetched)
# This compiles the whole library again.
add_test(NAME package.fetch_content_built ${only_in_full}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cases.sh fetch_content_built)
set_tests_properties(package.fetch_content_built PROPERTIES
  ENVIRONMENT "${environment}" LABELS package FIXTURES_REQUIRED fetched)

# It is skipped where the history is not at hand.
add_test(NAME package.examples_of_1_0 ${only_in_full} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cases.sh examples_of_1_0)
set_tests_properties(package.examples_of_1_0 PROPERTIES
  ENVIRONMENT "${environment}" LABELS package FIXTURES_REQUIRED installed_tree SKIP_RETURN_CODE 77)
if(MPI_FOUND)
  set_property(TEST package.examples_of_1_0 APPEND PROPERTY ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE} ${mpi_environment})
endif()
