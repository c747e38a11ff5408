# Installs the library for find_package(upsweep) and pkg-config. No file holds the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/upsweep)

# The library needs nothing else of the tree at load time.
set_target_properties(upsweep PROPERTIES INSTALL_RPATH "")
install(TARGETS upsweep EXPORT upsweep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/include/upsweep TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/upsweep.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/upsweep)

install(EXPORT upsweep NAMESPACE upsweep:: FILE upsweep-targets.cmake DESTINATION ${package_dir})
# A project that asks for an earlier release builds against this one.
write_basic_package_version_file(upsweep-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/upsweep-config.cmake ${PROJECT_BINARY_DIR}/upsweep-config-version.cmake
  ${CMAKE_CURRENT_LIST_DIR}/upsweep-mpi.cmake ${PROJECT_SOURCE_DIR}/bindings/fortran/upsweep-fortran.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/upsweep.pc.in upsweep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/upsweep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
