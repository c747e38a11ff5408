#!/bin/bash
# test.sh PROGRAM BACKEND...: the whole jobs are right, and have the CPU's digests, on each backend that is present.
set -euo pipefail
# shellcheck source=examples/testing.sh
source "$(dirname "$0")/../../testing.sh"

digests() { grep -o '^.* with digest [0-9a-f]*' "$1.txt"; }

UPSWEEP_BACKEND=cpu "$1" | tee cpu.txt || fail "the jobs failed on cpu"
[[ $(digests cpu | wc -l) == 3 ]] || fail "there are not three digests"

compared=0
for backend in "${@:2}"; do
  [[ $backend != cpu ]] || continue
  status=0
  UPSWEEP_BACKEND=$backend "$1" | tee "$backend.txt" || status=$?
  [[ $status != 77 ]] || continue
  [[ $status == 0 ]] || fail "the jobs failed on $backend"
  [[ $(digests "$backend") == "$(digests cpu)" ]] || fail "$backend has other digests than cpu"
  compared=1
done
if ((!compared)); then
  echo "The jobs are right on cpu, but no other backend is present to compare with."
  exit 77
fi
