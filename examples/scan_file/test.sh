#!/usr/bin/env bash
# Usage: test.sh SCAN_FILE
#
# Compares the sums with awk's, for a file larger than the memory allowed, on the device that UPSWEEP_BACKEND names.
set -euo pipefail
scan=$1
# shellcheck source=examples/testing.sh
source "$(dirname -- "$0")/../testing.sh"

numbers() { od -A n -t u4 -v -w4 "$1" | tr -d ' '; }

seq 1000000 1300002 >'an input'
numbers 'an input' | awk '{ sum = (sum + $1) % 4294967296; printf "%.0f\n", sum }' >expected

"$scan" 'an input' output --memory 1 --lanes 3 2>errors | grep "the last sum is $(tail -n 1 expected)$" ||
  fail "the last sum is wrong: $(<errors)"
numbers output | cmp - expected
[[ $(<errors) != *Scanned* ]] || fail "there is a progress line with no terminal"

export UPSWEEP_BACKEND=cpu
cp 'an input' both
"$scan" both both --memory 1
cmp both output

: >empty
"$scan" empty output | grep '^0 items.*sum is 0$'
[[ ! -s output ]] || fail "an empty input has an output"

printf 12345 >ragged
refuse '5 bytes' "$scan" ragged both
refuse 'does not exist' "$scan" absent
refuse 'cannot open' "$scan" empty absent/output
refuse 'not an ordinary file' "$scan" empty .
refuse 'not in range' "$scan" empty --memory 0
numbers both | cmp - expected
[[ -z $(compgen -G '*.part') ]] || fail "a partial output was left"
