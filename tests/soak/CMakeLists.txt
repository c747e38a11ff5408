find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(upsweep-soak calls.cpp main.cpp)
target_link_libraries(upsweep-soak PRIVATE upsweep::upsweep CLI11::CLI11 fmt::fmt)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise
target_compile_options(upsweep-soak PRIVATE -O1)
add_test(NAME soak COMMAND upsweep-soak --calls 4000 --threads 2 --longest 20000)
