# A project of its own, which uses an installed Upsweep.
cmake_minimum_required(VERSION 3.25)
project(offsets LANGUAGES CXX)

find_package(upsweep REQUIRED COMPONENTS mpi)
add_executable(offsets offsets.cpp)
target_link_libraries(offsets PRIVATE upsweep::mpi)
