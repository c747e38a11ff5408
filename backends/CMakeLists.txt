find_package(PkgConfig REQUIRED)

add_subdirectory(cpu)
