# GCC takes a precompiled header from an earlier include folder in the place of the real one. Others pass over it.
set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/precompiled)
file(MAKE_DIRECTORY ${precompiled}/upsweep)
add_test(NAME compile_fail.header
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -w -I${PROJECT_SOURCE_DIR}/core/include -x c++-header
    ${PROJECT_SOURCE_DIR}/core/include/upsweep/upsweep.hpp -o ${precompiled}/upsweep/upsweep.hpp.gch)
set_tests_properties(compile_fail.header PROPERTIES FIXTURES_SETUP precompiled_header)

# Each source holds a mistake, under MISTAKE, and its remedy. The remedy must compile, and the mistake must be refused
# with a message that leads to it.
function(add_compile_fail_test name message)
  add_test(NAME compile_fail.${name}
    COMMAND ${CMAKE_COMMAND}
      -DCOMPILER=${CMAKE_CXX_COMPILER}
      -DINCLUDE=${precompiled}$<SEMICOLON>${PROJECT_SOURCE_DIR}/core/include
      -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp
      -DMESSAGE=${message}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  set_tests_properties(compile_fail.${name} PROPERTIES FIXTURES_REQUIRED precompiled_header)
endfunction()

add_compile_fail_test(argmax_of_groups "for groups, reduce zip(x, iota(n))")
add_compile_fail_test(argsort_to_floats "give it a buffer of integers")
add_compile_fail_test(array_index_of_value "index an array with a host number")
add_compile_fail_test(assignment_to_item "write with up::store")
add_compile_fail_test(assignment_to_struct_item "write with up::store")
add_compile_fail_test(bins_in_sink "is the number of bins")
add_compile_fail_test(borrow_of_temporary "name the range, or use upload")
add_compile_fail_test(comparison_as_key "wrap a comparison of two in up::compare")
add_compile_fail_test(complex_to_real "take up::real")
add_compile_fail_test(enum_in_arithmetic "an enum class is not a number")
add_compile_fail_test(exact_scan "exact_sum is for a reduce")
add_compile_fail_test(fill_of_sink "a sink has no size")
add_compile_fail_test(flags_after_output "flags come before the output")
add_compile_fail_test(floating_bins "the indices of bins are integers")
add_compile_fail_test(floating_init "a floating init cannot start a reduce or scan of integers")
add_compile_fail_test(floating_offsets "offsets are integers")
add_compile_fail_test(floating_ranges "the bounds of ranges are integers")
add_compile_fail_test(function_of_plain_number "declare parameters and variables `auto`")
add_compile_fail_test(histogram_to_sink "is the number of bins")
add_compile_fail_test(if_on_value "use up::select")
add_compile_fail_test(increment_of_item "or up::atomic_add")
add_compile_fail_test(max_of_complex "compare up::abs or up::real")
add_compile_fail_test(merge_of_two_types "convert one with up::cast<T>")
add_compile_fail_test(narrow_carry "be as wide as the output")
add_compile_fail_test(narrow_scalar "has 64 bits")
add_compile_fail_test(number_as_enum "up::cast<Name>(number)")
add_compile_fail_test(number_as_operator "the operator comes before the initial value")
add_compile_fail_test(number_as_reduce_operator "the operator comes before the initial value")
add_compile_fail_test(operator_of_plain_numbers "declare parameters and variables `auto`")
add_compile_fail_test(operator_of_too_few_fields "must have the same shape as the input")
add_compile_fail_test(operator_of_wrong_shape "must have the same shape as the input")
add_compile_fail_test(scan_of_ranges "a scan cannot take by_ranges")
add_compile_fail_test(search_for_too_many_fields "a search looks for an item, a key")
add_compile_fail_test(select_of_two_shapes "must have one shape")
add_compile_fail_test(sort_of_runs "rows, columns, along or by_offsets")
add_compile_fail_test(std_max_on_value "up::min or up::max")
add_compile_fail_test(std_sqrt_on_value "call up::sqrt")
add_compile_fail_test(store_of_tuple "cannot be stored in a buffer of numbers")
add_compile_fail_test(top_k_to_sink "a sink has no size")
add_compile_fail_test(transform_of_plain_number "declare parameters and variables `auto`")
add_compile_fail_test(unregistered_item "registered with UPSWEEP_STRUCT")
add_compile_fail_test(unregistered_make "register the struct with UPSWEEP_STRUCT")
add_compile_fail_test(unregistered_result "UPSWEEP_STRUCT(Name, fields...)")
