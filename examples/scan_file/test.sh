#!/usr/bin/env bash
# Usage: test.sh SCAN_FILE BACKEND...
#
# Compares the sums with awk's, for a file that is larger than the memory allowed.
set -euo pipefail
scan=$1
shift
# shellcheck source=examples/testing.sh
source "$(dirname -- "$0")/../testing.sh"

numbers() { od -A n -t u4 -v -w4 "$1" | tr -d ' '; }

# refuses WORDS ARGUMENT...
refuses() {
  local message
  message=$("$scan" "${@:2}" 2>&1) && fail "it accepted: ${*:2}"
  [[ $message == *"$1"* ]] || fail "the message lacks '$1': $message"
}

seq 1000000 1300002 >'an input'
numbers 'an input' | awk '{ sum = (sum + $1) % 4294967296; printf "%.0f\n", sum }' >expected

for backend; do
  export UPSWEEP_BACKEND=$backend
  "$scan" 'an input' output --memory 1 --lanes 3 2>errors | grep "the last sum is $(tail -n 1 expected)$" ||
    fail "the last sum is wrong: $(<errors)"
  numbers output | cmp - expected
  [[ $(<errors) != *Scanned* ]] || fail "there is a progress line with no terminal"
done

export UPSWEEP_BACKEND=cpu
cp 'an input' both
"$scan" both both --memory 1
cmp both output

: >empty
"$scan" empty output | grep '^0 items.*sum is 0$'
[[ ! -s output ]] || fail "an empty input has an output"

printf 12345 >ragged
refuses '5 bytes' ragged both
refuses 'does not exist' absent
refuses 'cannot open' empty absent/output
refuses 'not an ordinary file' empty .
refuses 'not in range' empty --memory 0
numbers both | cmp - expected
[[ -z $(compgen -G '*.part') ]] || fail "a partial output was left"
