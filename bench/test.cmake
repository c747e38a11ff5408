# Runs every case on the CPU, on a little data, and reads the JSON. Nothing here depends on a time.

cmake_minimum_required(VERSION 3.25)

set(ENV{OMP_WAIT_POLICY} passive)  # the peers' threads would spin while other tests need the cores

# More than a few of the checker's blocks, and no whole number of them.
set(bytes 1200000)
execute_process(COMMAND ${BENCH} --list --bytes ${bytes} OUTPUT_VARIABLE names COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" names "${names}")
foreach(name scan/f32/inclusive sweep/reduce/18 rows/scan/65536 keys/reduce order/top_k/rows order/sweep/18
    group/histogram/65536)
  if(NOT name IN_LIST names)
    message(FATAL_ERROR "--list left out ${name}: ${names}")
  endif()
endforeach()
foreach(name sweep/reduce/19 rows/scan/1000000 order/sweep/19 group/histogram/1048576)
  if(name IN_LIST names)
    message(FATAL_ERROR "--list gave ${name}, which does not fit")
  endif()
endforeach()

execute_process(COMMAND ${BENCH} --device cpu --bytes ${bytes} --repeats 1 --window 1 --json bench.json
  COMMAND_ERROR_IS_FATAL ANY)
file(READ bench.json report)

# string(JSON) parses all its text for each query, so the cases are cut out by their indentation.
string(REGEX REPLACE "^.*\n  \"cases\": \\[" "" report "${report}")
foreach(name IN LISTS names)
  string(FIND "${report}" "\n    }" end)
  math(EXPR end "${end} + 7")
  string(SUBSTRING "${report}" 0 ${end} case)
  string(SUBSTRING "${report}" ${end} -1 report)
  string(REGEX REPLACE ",$" "" case "${case}")
  string(JSON reported GET "${case}" name)
  if(NOT reported STREQUAL name)
    message(FATAL_ERROR "expected the case ${name}, but found ${reported}")
  endif()

  set(roles "")
  string(JSON count LENGTH "${case}" contenders)
  math(EXPR last "${count} - 1")
  set(is_scenario OFF)
  if(name MATCHES "^(heavy|axis|wide|host|loop|job|totals|view|first|random)/")
    set(is_scenario ON)
  endif()
  foreach(contender RANGE ${last})
    string(JSON role GET "${case}" contenders ${contender} role)
    string(JSON check GET "${case}" contenders ${contender} check)
    list(APPEND roles ${role})
    if(NOT check STREQUAL "right" AND NOT (is_scenario AND role STREQUAL "peer"))  # a yardstick has no answer
      message(FATAL_ERROR "a result of ${name} is ${check}: ${case}")
    endif()
  endforeach()
  set(peers "(;peer)+")
  if(is_scenario)
    set(peers "(;peer)*")
  elseif(name MATCHES "^(copy_if|argmax|dot)/|/(exp|half|reverse|u8-u32)$|/struct/")  # these have no peer on a CPU
    set(peers "")
  elseif(name MATCHES "^group/(ranges|exact|group_by|bins/(max|scan))/")  # nor have these
    set(peers "")
  elseif(name MATCHES "^order/sort/(f32|u64)")  # only vqsort, if it was found
    set(peers "(;peer)?")
  endif()
  if(NOT roles MATCHES "^ours${peers};copy$")
    message(FATAL_ERROR "${name} was run by ${roles}")
  endif()

  string(JSON plain TYPE "${case}" ratios 0 plain)
  if(name MATCHES "/(odd|offset|offset-in|fused)$|^group/(histogram|bins|exact)/" AND NOT is_scenario
      AND NOT plain STREQUAL "NUMBER")
    message(FATAL_ERROR "${name} has no ratio to its plain case")
  endif()
endforeach()

# Sizes that share their answers and their segments, and that end inside a block, a row and a segment.
execute_process(COMMAND ${BENCH} --device cpu --sizes 70004,2^4..2^5,1000 --bytes 1MiB --repeats 1 --window 1
  OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
foreach(expected
    "\nscan/f32/inclusive@2\\^4 [^\n]*\nscan/f32/inclusive@2\\^5 [^\n]*\nscan/f32/inclusive@1000 "
    "\n  rows/scan/65536@70004 +[0-9.]+% of copy"
    "\n  scan/struct/16@1000 +[0-9.]+% of copy"
    "[0-9]+ of the [1-9][0-9]* cases with a peer are behind"
    "All scans: [0-9.]+x"
    "larger --bytes: scan/struct/16@70004 scan/struct/32@70004\n"
    "Every result is right")
  if(NOT printed MATCHES "${expected}")
    message(FATAL_ERROR "--sizes did not print ${expected}:\n${printed}")
  endif()
endforeach()

# The least that has a row for each bin.
execute_process(COMMAND ${BENCH} --device cpu --sizes 6400000 --filter "^group/bins/plus/rows" --repeats 1 --window 1
  COMMAND_ERROR_IS_FATAL ANY)

foreach(bad "--sizes;2^9..2^8" "--sizes;1001" "--sizes;0" "--sizes;2^99" "--sizes;many" "--window;0"
    "--filter;(" "--filter;no-such-case" "--bytes;1" "--repeats;0" "--device;abacus")
  execute_process(COMMAND ${BENCH} ${bad} RESULT_VARIABLE status ERROR_VARIABLE complaint)
  if(NOT status MATCHES "^[1-9][0-9]*$" OR complaint STREQUAL "")
    message(FATAL_ERROR "${bad} was not refused with a message: ${status}")
  endif()
endforeach()
