# Builds the folder EXAMPLES, of an earlier release, with its tests.
cmake_minimum_required(VERSION 3.25)
project(old_examples LANGUAGES CXX)

find_package(upsweep 1.0 REQUIRED)
set(UPSWEEP_BUILD_TESTS ON)
enable_testing()
add_subdirectory(${EXAMPLES} examples)
