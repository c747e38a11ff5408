# Fortran has no templates, so a procedure is written out for each type and rank that it takes.
#
# A part has declarations, then `contains`, and then procedures. One that follows a line such as
#
#   #for type=types rank=1,2 as upsweep_sort
#
# is repeated for each choice of those values, and joins that generic name, if there is one. In it, @type@ is the value,
# @TYPE@ is how Fortran spells that, and @id@ is all the values together.

set(values_of_types BOOL INT8 INT16 INT32 INT64 FLOAT DOUBLE)
set(values_of_kinds INT32 INT64)
set(values_of_keys INT32 INT64 FLOAT DOUBLE)  # a call with keys takes every type of value with each of these

set(spelling_of_LOGICAL logical)
set(spelling_of_BOOL "logical(c_bool)")
foreach(bits 8 16 32 64)
  set(spelling_of_INT${bits} "integer(c_int${bits}_t)")
endforeach()
set(spelling_of_FLOAT "real(c_float)")
set(spelling_of_DOUBLE "real(c_double)")
set(spelling_of_1 "(:)")
set(spelling_of_2 "(:, :)")
set(spelling_of_3 "(:, :, :)")

function(read_part part result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part}.f90.in)
  file(READ ${part}.f90.in text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Sets `copies` and `interfaces` to the caller's `procedure` and `generic`, for each choice from the loops in ARGN.
function(repeat id)
  set(all_copies "")
  set(all_interfaces "")
  if(ARGN)
    list(POP_FRONT ARGN loop)
    string(REGEX MATCHALL "[^=,]+" values ${loop})
    list(POP_FRONT values variable)
    string(TOUPPER ${variable} spelt)
    if(DEFINED "values_of_${values}")
      set(values ${values_of_${values}})
    endif()
    foreach(value IN LISTS values)
      set(${variable} ${value})
      set(${spelt} "${spelling_of_${value}}")
      string(JOIN _ longer ${id} ${value})
      repeat("${longer}" ${ARGN})
      string(APPEND all_copies "${copies}")
      string(APPEND all_interfaces "${interfaces}")
    endforeach()
  else()
    string(CONFIGURE "\n${procedure}" all_copies @ONLY)
    if(generic)
      string(REGEX MATCH "(subroutine|function) ([A-Za-z0-9_]+)[(]" name "${all_copies}")
      string(CONFIGURE "  interface ${generic}\n    module procedure ${CMAKE_MATCH_2}\n  end interface\n"
        all_interfaces @ONLY)
    endif()
  endif()
  set(copies "${all_copies}" PARENT_SCOPE)
  set(interfaces "${all_interfaces}" PARENT_SCOPE)
endfunction()

# Adds a part to the caller's `declarations` and `procedures`.
function(add_part part)
  read_part(${part} text)
  string(REGEX MATCH "^(.*\n)?contains\n([^#]*)(.*)$" text "${text}")
  string(APPEND declarations "${CMAKE_MATCH_1}")
  string(APPEND procedures "${CMAKE_MATCH_2}")
  set(rest "${CMAKE_MATCH_3}")
  while(rest MATCHES "^#for(( [a-z_]+=[^ \n]+)*)( as ([^\n]+))?\n([^#]*[^#\n]\n)\n*(.*)$")
    set(generic "${CMAKE_MATCH_4}")
    set(procedure "${CMAKE_MATCH_5}")
    set(rest "${CMAKE_MATCH_6}")
    string(REGEX MATCHALL "[^ ]+" loops "${CMAKE_MATCH_1}")
    repeat("" ${loops})
    string(APPEND declarations "${interfaces}")
    string(APPEND procedures "${copies}")
  endwhile()
  if(NOT rest STREQUAL "")
    message(FATAL_ERROR "${part}.f90.in has a bad #for at: ${rest}")
  endif()
  set(declarations "${declarations}\n" PARENT_SCOPE)
  set(procedures "${procedures}" PARENT_SCOPE)
endfunction()
