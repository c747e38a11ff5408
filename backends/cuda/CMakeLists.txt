if(NOT TARGET Sdk::cuda_headers)
  return()
endif()

# Apart from the plugin, so that tests can call it.
add_library(upsweep_cuda_api STATIC api.cpp compiler.cpp driver.cpp entries.cpp nvrtc_choice.cpp nvrtc_search.cpp)
target_link_libraries(upsweep_cuda_api PUBLIC upsweep_gpu Sdk::cuda_headers)
upsweep_add_plugin(cuda SOURCES plugin.cpp LIBRARIES upsweep_cuda_api)

# The plugin looks for NVIDIA's wheels beside itself. This link is not installed.
if(UPSWEEP_CUDA_WHEELS)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${UPSWEEP_CUDA_WHEELS} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nvidia SYMBOLIC)
endif()
