#!/usr/bin/env bash
# Usage: test.sh [EMULATOR...] DEMO
#
# Checks the demo's lines and lengths, on every device that it runs on.
set -euo pipefail
demo=("$@")
# shellcheck source=examples/testing.sh
source "$(dirname -- "$0")/../testing.sh"

# Prints some columns of the table on standard input, once for each distinct row.
columns() { awk "/^(cuda|hip|opencl|cpu)(:[0-9]+)? / { print $1 }" | sort -u; }

# expect FILE LINES LONGEST
expect() {
  local found
  found=$("${demo[@]}" "$1" | columns "\$2, \$3")
  [[ $found == "$2 $3" ]] || fail "$1 has $2 lines, the longest of $3 bytes, but got: $found"
}

: >empty && expect empty 0 0
printf '\n\n\n' >blank && expect blank 3 0
printf 'one\nthree\nfour\n' >unix && expect unix 3 5
printf 'one\r\nthree\r\n\r\n' >dos && expect dos 3 5
printf 'one\rthree\r\r' >mac && expect mac 3 5
printf 'a\n\rbb\r\r\nccc' >mixed && expect mixed 5 3
printf 'one\nunfinished' >unfinished && expect unfinished 2 10
printf 'no newline' >single && expect single 1 10
printf '\0\377\f\0\n\212\n' >binary && expect binary 2 4

mark=$'\xEF\xBB\xBF'
printf %s "$mark" >only_mark && expect only_mark 0 0
printf '%sthree\r\none' "$mark" >marked && expect marked 2 5
printf 'one\n%sone\n' "$mark" >late_mark && expect late_mark 2 6

# The longest line is U+010A, U+0A0D and U+0D00, whose bytes are those of LF and CR.
for form in 16LE 16BE 32LE 32BE; do
  printf '%s\xC4\x8A\xE0\xA8\x8D\xE0\xB4\x80\r\nab\rc' "$mark" | iconv -f UTF-8 -t UTF-$form >wide
  expect wide 3 $((3 * ${form%?E} / 8))
done
printf '\xFF\xFEa\0b' >truncated && refuse 'marked as UTF-16, but ends within' "${demo[@]}" truncated

awk 'BEGIN { for (i = 1; i <= 30000; i++) printf "%" (i * 7919 % 263 + 1) "d\n", i }' >ragged
expect ragged 30000 "$(wc -L <ragged)"

# The demo reads 32 MiB at a time. Here the longest line fills the first piece up to its CR, and the LF opens the next.
longest=$((32 * 1024 * 1024 - 1))
{ head -c $longest /dev/zero && printf '\r\nshort\n'; } >straddling
expect straddling 2 $longest

# Here the line goes on into the second piece, where the bytes of a mark are only text.
{ printf %s "$mark" && head -c $((longest - 2)) /dev/zero && printf '%s\rx' "$mark"; } >straddling
UPSWEEP_BACKEND=cpu expect straddling 2 $((longest + 1))

from_file=$(UPSWEEP_BACKEND=cpu "${demo[@]}" ragged | columns "\$2, \$3, \$5")
from_pipe=$(UPSWEEP_BACKEND=cpu "${demo[@]}" - < <(cat ragged) | columns "\$2, \$3, \$5")
[[ -n $from_file && $from_file == "$from_pipe" ]] || fail "a file gives $from_file, but a pipe $from_pipe"

tr 1 2 <ragged >changed
changed=$(UPSWEEP_BACKEND=cpu "${demo[@]}" changed | columns "\$2, \$3, \$5")
[[ ${changed% *} == "${from_file% *}" && $changed != "$from_file" ]] || fail "the digest ignores the text: $changed"

# These digests are x86-64's, and so every processor's. They cover each byte, a mark's too.
sample=$(UPSWEEP_BACKEND=cpu "${demo[@]}" | columns "\$2, \$3, \$5")
[[ $sample == '1000000 593 604b870bc166a216' ]] || fail "the sample gives $sample"
digest=$(UPSWEEP_BACKEND=cpu "${demo[@]}" marked | columns "\$5")
[[ $digest == d529ab89eb2e7267 ]] || fail "a text with bytes past 127 has the digest $digest"

refuse "cannot open 'missing'" "${demo[@]}" missing
refuse "Is a directory" "${demo[@]}" .
refuse cdua env UPSWEEP_BACKEND=cdua "${demo[@]}" unix
