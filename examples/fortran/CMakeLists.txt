# A project of its own. Give it an installed Upsweep in CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.25)
project(upsweep_fortran_example LANGUAGES Fortran)

find_package(upsweep REQUIRED)

add_executable(example main.f90)
target_link_libraries(example PRIVATE upsweep::fortran)
