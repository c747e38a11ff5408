#!/usr/bin/env bash
# Usage: compile.sh NAME PAGE LANGUAGE COMPILER...
#
# Joins the blocks of LANGUAGE (cpp, c or fortran) in PAGE into one source, NAME in the current folder, and compiles it.
# A block becomes the body of a function, unless it defines one of its own. Errors point at the page's lines.
set -euo pipefail

name=$1 page=$2 language=$3
shift 3

case $language in
  cpp) source=$name.cpp head='' open='void block_%d() {' close='}' ;;
  c) source=$name.c head=$'#include <stdio.h>\n#include <upsweep/upsweep.h>' open='void block_%d(void) {' close='}' ;;
  fortran) source=$name.F90 head='' open='subroutine block_%d' close='end subroutine' ;;
esac

{
  echo "$head"
  awk -v fence='```'"$language" -v opening="$open" -v closing="$close" '
    $0 == fence { first = NR + 1; body = ""; whole = 0; next }
    !first { next }
    /^#include/ { print; body = body "\n"; next }
    /^(int|void) [a-z_]+\(.*\{$/ { whole = 1 }
    $0 != "```" { body = body $0 "\n"; next }
    {
      if (!whole) printf opening "\n", first
      printf "#line %d \"%s\"\n%s", first, FILENAME, body
      if (!whole) print closing
      first = 0
      ++blocks
    }
    END { exit !blocks || first }' "$page"
} >"$source" || { echo "FAILED: $page has no $language block, or leaves one open" >&2; exit 1; }

"$@" "$source"
