# Checks that the main headers give COMPILER one error, with MESSAGE, under the flags in FLAGS.

set(ENV{LC_ALL} C)
execute_process(
  COMMAND ${COMPILER} ${FLAGS} -fsyntax-only -I${INCLUDE} -include upsweep/upsweep.hpp -include upsweep/launch.hpp
    -x c++ /dev/null
  ERROR_VARIABLE output)
string(REGEX MATCHALL "error: [^\n]*" errors "${output}")
list(LENGTH errors count)
string(FIND "${errors}" "${MESSAGE}" position)
if(NOT count EQUAL 1 OR position EQUAL -1)
  message(FATAL_ERROR "Expected one error, which says \"${MESSAGE}\":\n${output}")
endif()
