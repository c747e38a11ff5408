find_package(PkgConfig REQUIRED)

add_subdirectory(gpu)
foreach(backend IN LISTS upsweep_backends)
  add_subdirectory(${backend})
endforeach()
