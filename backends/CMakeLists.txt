find_package(PkgConfig REQUIRED)

add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(cuda)
add_subdirectory(hip)
add_subdirectory(opencl)
