# A user's project. It takes Upsweep from the git URL in REPOSITORY, else from an installed tree.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(upsweep GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(upsweep)
else()
  find_package(upsweep REQUIRED)
endif()

add_executable(tour ../../../examples/tour.cpp)
target_link_libraries(tour PRIVATE upsweep::upsweep)
