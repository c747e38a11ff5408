# What scripts/test-arm cross-builds. It is a project of its own, as the other tests need many more arm64 packages.
cmake_minimum_required(VERSION 3.25)
project(upsweep_arm LANGUAGES CXX)

set(UPSWEEP_BUILD_EXAMPLES ON)
set(UPSWEEP_WERROR ON)
add_subdirectory(../.. upsweep)

include(../../cmake/Targets.cmake)
find_package(GTest REQUIRED)
add_subdirectory(../accuracy accuracy)
add_subdirectory(../conformance conformance)
