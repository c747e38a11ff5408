# Sdk::opencl is the OpenCL headers and the ICD loader, if they are found.

function(upsweep_find_opencl)
  set(missing "")
  if(NOT UPSWEEP_OPENCL STREQUAL "OFF")
    upsweep_find(path UPSWEEP_OPENCL_INCLUDE CL/cl.h)
    upsweep_find(library UPSWEEP_OPENCL_LIBRARY libOpenCL.so)
    if(NOT missing)
      upsweep_import(opencl INCLUDES ${UPSWEEP_OPENCL_INCLUDE} LIBRARIES ${UPSWEEP_OPENCL_LIBRARY})
    endif()
  endif()
  upsweep_report(opencl "${UPSWEEP_OPENCL_LIBRARY}" "install ocl-icd-opencl-dev")
endfunction()

upsweep_find_opencl()
