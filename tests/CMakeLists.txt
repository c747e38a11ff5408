find_package(GTest REQUIRED)

add_subdirectory(compile_fail)
add_subdirectory(conformance)
add_subdirectory(unit)
add_subdirectory(package)
add_subdirectory(kernels)
add_subdirectory(emulator)
add_subdirectory(opencl)
