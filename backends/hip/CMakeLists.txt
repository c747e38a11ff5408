if(NOT TARGET Sdk::hip)
  return()
endif()

# Apart from the plugin, so that tests can compile kernels where there is no GPU.
add_library(upsweep_hip_compiler STATIC compiler.cpp)
target_link_libraries(upsweep_hip_compiler PUBLIC upsweep_gpu Sdk::hip)

if(UPSWEEP_HIP_PLATFORM STREQUAL "NVIDIA")
  set(platform platform_nvidia.cpp ../cuda/driver.cpp)
  # HIP's calls are static inline functions there, which is harmless as only this file makes a template of them.
  set_source_files_properties(api.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
else()
  set(platform platform_amd.cpp)
  target_sources(upsweep_hip_compiler PRIVATE amd.cpp)
  target_link_libraries(upsweep_hip_compiler PRIVATE ${CMAKE_DL_LIBS})
endif()

upsweep_add_plugin(hip SOURCES api.cpp status.cpp ${platform} LIBRARIES upsweep_hip_compiler)
