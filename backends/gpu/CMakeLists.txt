# The kernels are embedded as text. Editing one configures the build again.
file(GLOB kernel_files CONFIGURE_DEPENDS kernels/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})
set(embedded "")
foreach(path IN LISTS kernel_files)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND embedded "File{\"${name}\", R\"kernel(#line 1 \"${name}\"\n${text})kernel\"},\n")
endforeach()
file(CONFIGURE OUTPUT gpu_kernels.inc CONTENT "@embedded@" @ONLY)

add_library(upsweep_gpu STATIC
  courier.cpp device.cpp glue.cpp homes.cpp item_load.cpp item_store.cpp launcher.cpp library.cpp lone_item.cpp
  nvidia.cpp places.cpp source.cpp stream.cpp target.cpp
  schedules/map.cpp schedules/plan.cpp schedules/reduce.cpp schedules/schedule.cpp schedules/single_pass_scan.cpp
  schedules/panels.cpp schedules/spans.cpp schedules/teams.cpp schedules/tiles.cpp schedules/two_pass_scan.cpp
  schedules/histogram.cpp schedules/merge_sort.cpp schedules/order_tile.cpp schedules/partition.cpp
  schedules/radix_sort.cpp schedules/segments.cpp schedules/top_k.cpp schedules/fused_rows.cpp schedules/transpose.cpp)
target_include_directories(upsweep_gpu PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(upsweep_gpu PUBLIC upsweep_ir ${CMAKE_DL_LIBS})
upsweep_precompile(upsweep_gpu)
