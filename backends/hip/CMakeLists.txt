if(NOT TARGET Sdk::hip_headers)
  return()
endif()

# Apart from the plugin, so that tests can call it.
add_library(upsweep_hip_api STATIC api.cpp compiler.cpp status.cpp)
target_link_libraries(upsweep_hip_api PUBLIC upsweep_gpu Sdk::hip_headers)
# Leaves out the templates that overload hipMalloc and hipHostMalloc, so that each name has one type.
target_compile_definitions(upsweep_hip_api PUBLIC __HIP_DISABLE_CPP_FUNCTIONS__)
upsweep_add_plugin(hip SOURCES plugin.cpp LIBRARIES upsweep_hip_api)

if(UPSWEEP_HIP_PLATFORM STREQUAL "NVIDIA")
  target_sources(upsweep_hip_api PRIVATE platform_nvidia.cpp ../cuda/driver.cpp ../cuda/entries.cpp)
  # This build is for testing, so it links the toolkit that built it.
  target_link_libraries(upsweep_hip_api PUBLIC Sdk::hip)
  set_target_properties(upsweep_hip PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
else()
  target_sources(upsweep_hip_api PRIVATE amd.cpp entries.cpp platform_amd.cpp)
endif()
