if(TARGET Sdk::nvrtc)
  # Apart from the plugin, so that tests can compile kernels where there is no driver.
  add_library(upsweep_cuda_compiler STATIC compiler.cpp)
  target_link_libraries(upsweep_cuda_compiler PUBLIC upsweep_gpu Sdk::nvrtc)
  if(TARGET Sdk::cuda_driver)
    upsweep_add_plugin(cuda SOURCES api.cpp driver.cpp LIBRARIES upsweep_cuda_compiler Sdk::cuda_driver)
  endif()
endif()
