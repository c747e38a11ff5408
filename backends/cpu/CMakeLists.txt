find_package(OpenMP REQUIRED COMPONENTS CXX)
pkg_check_modules(upsweep_highway REQUIRED IMPORTED_TARGET libhwy)

# The kernels are embedded as text. Editing one configures the build again.
foreach(name prelude tree)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${name}.h)
  file(READ kernels/${name}.h text)
  file(CONFIGURE OUTPUT cpu_${name}.inc CONTENT "R\"kernel(@text@)kernel\"\n" @ONLY)
endforeach()

add_library(upsweep_cpu OBJECT
  accumulators.cpp arena.cpp backend.cpp carry.cpp chunk.cpp comb.cpp direct.cpp effort.cpp frame.cpp fused.cpp
  indexed.cpp kernel.cpp launch.cpp map.cpp plan.cpp pyramid.cpp reduce.cpp routine.cpp scan.cpp steps.cpp strip.cpp
  strip_steps.cpp sweep.cpp sweep_steps.cpp target_choice.cpp team.cpp weave.cpp
  native/check.cpp native/compiler.cpp native/loader.cpp native/loops.cpp native/promoter.cpp native/source.cpp
  native/stairs.cpp native/tile_writer.cpp native/workshop.cpp)
target_include_directories(upsweep_cpu PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(upsweep_cpu PUBLIC upsweep_ir OpenMP::OpenMP_CXX PkgConfig::upsweep_highway)
# Neither errno nor the exception flags are part of a result, and keeping them up would stop loops from vectorising.
# Steps see the same bytes as several types.
target_compile_options(upsweep_cpu PRIVATE -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
upsweep_precompile(upsweep_cpu)
# Highway compiles these once for each instruction set, and tests/sanitizers gives them flags of their own.
set_source_files_properties(fused.cpp steps.cpp strip_steps.cpp sweep_steps.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

target_link_libraries(upsweep PRIVATE $<BUILD_INTERFACE:upsweep_cpu>)
