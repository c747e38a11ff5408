#!/usr/bin/env bash
# Usage: test.sh DEMO
#
# Compares the demo with wc and awk, on every device that it runs on.
set -euo pipefail
demo=$1
# shellcheck source=examples/testing.sh
source "$(dirname -- "$0")/../testing.sh"

# Prints some columns of the table on standard input, once for each distinct row.
columns() { awk "/^(cuda|hip|opencl|cpu)(:[0-9]+)? / { print $1 }" | sort -u; }

# expect FILE LONGEST
expect() {
  local found
  found=$("$demo" "$1" | columns "\$2, \$3")
  [[ $found == "$(wc -l <"$1") $2" ]] || fail "$1 has $(wc -l <"$1") lines, the longest of $2 bytes, but got: $found"
}

: >empty && expect empty 0
printf '\n\n\n' >blank && expect blank 0
printf 'one\nthree\nfour\n' >unix && expect unix 5
printf 'one\r\nthree\r\n\r\n' >dos && expect dos 5
printf 'one\nunfinished' >unfinished && expect unfinished 10
printf 'no newline' >single && expect single 10
printf '\0\377\r\0\n\212\n' >binary && expect binary 4

awk 'BEGIN { for (i = 1; i <= 30000; i++) printf "%" (i * 7919 % 263 + 1) "d\n", i }' >ragged
expect ragged "$(wc -L <ragged)"

# The demo reads 32 MiB at a time. Here the longest line fills the first piece up to its CR, and the LF opens the next.
longest=$((32 * 1024 * 1024 - 1))
{ head -c $longest /dev/zero && printf '\r\nshort\n'; } >straddling
expect straddling $longest

from_file=$(UPSWEEP_BACKEND=cpu "$demo" ragged | columns "\$2, \$3, \$5")
from_pipe=$(UPSWEEP_BACKEND=cpu "$demo" - < <(cat ragged) | columns "\$2, \$3, \$5")
[[ -n $from_file && $from_file == "$from_pipe" ]] || fail "a file gives $from_file, but a pipe $from_pipe"

tr 1 2 <ragged >changed
changed=$(UPSWEEP_BACKEND=cpu "$demo" changed | columns "\$2, \$3, \$5")
[[ ${changed% *} == "${from_file% *}" && $changed != "$from_file" ]] || fail "the digest ignores the text: $changed"

[[ $(UPSWEEP_BACKEND=cpu "$demo" | columns "\$2") == 1000000 ]] || fail "the sample does not have a million lines"

refuse "cannot open 'missing'" "$demo" missing
refuse "Is a directory" "$demo" .
refuse cdua env UPSWEEP_BACKEND=cdua "$demo" unix
