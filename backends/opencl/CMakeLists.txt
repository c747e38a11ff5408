if(TARGET Sdk::opencl)
  upsweep_add_plugin(opencl
    SOURCES allocator.cpp api.cpp backend.cpp borrowing.cpp compiler.cpp device.cpp discovery.cpp event.cpp
      launch_order.cpp module.cpp queue.cpp target.cpp
    LIBRARIES upsweep_gpu Sdk::opencl)
  upsweep_precompile(upsweep_opencl)
endif()
