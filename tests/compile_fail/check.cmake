# Checks that SOURCE compiles as it is, and that with MISTAKE defined its first error contains MESSAGE.

set(ENV{LC_ALL} C)
list(TRANSFORM INCLUDE PREPEND -I)
set(compile ${COMPILER} -std=c++20 -fsyntax-only ${INCLUDE} ${SOURCE})

execute_process(COMMAND ${compile} RESULT_VARIABLE status ERROR_VARIABLE errors)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The remedy does not compile:\n${errors}")
endif()

execute_process(COMMAND ${compile} -DMISTAKE RESULT_VARIABLE status ERROR_VARIABLE errors)
if(status EQUAL 0)
  message(FATAL_ERROR "The mistake compiles.")
endif()

string(REGEX MATCH "error: [^\n]*" first_error "${errors}")
string(FIND "${first_error}" "${MESSAGE}" position)
if(position EQUAL -1)
  message(FATAL_ERROR "The first error does not say \"${MESSAGE}\":\n${errors}")
endif()
