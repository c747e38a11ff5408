#!/usr/bin/env bash
# Usage: sanitize.sh CONFORMANCE TOOL
#
# Runs every kind of CUDA kernel under one of compute-sanitizer's tools. Status 77 means skipped.
set -euo pipefail

conformance=$1
tool=$2
kernels=$(dirname -- "$0")/../../backends/gpu/kernels
export UPSWEEP_BACKEND=cuda

skip() {
  echo "SKIPPED: $*"
  exit 77
}

command -v compute-sanitizer >/dev/null || skip "compute-sanitizer is not on the PATH"
"$conformance" --gtest_list_tests >/dev/null || skip "there is no CUDA device"

# A Scalar is read as 8 bytes, of which a narrower one leaves some unwritten. So only the calls' own reads count, and
# not those of a copy or of the courier's kernel.
options=(--tool "$tool" --error-exitcode 1)
courier=1
[[ $tool == initcheck ]] && options+=(--check-api-memory-access no) && courier=0

log=$(mktemp)
trap 'rm -f "$log"' EXIT

# check TUNING FILTER...
check() {
  local IFS=:
  UPSWEEP_LOG=1 UPSWEEP_TUNING=courier=$courier${1:+,$1} compute-sanitizer "${options[@]}" \
    "$conformance" --gtest_filter="${*:2}" 2>>"$log"
}

# Whole arrays, long enough that a block takes several tiles; then marks, ranks and a wide accumulator.
arrays=('Smoke.*' 'ManyTiles.UserOperator/*' 'ByKey.FollowsTheTree/*' 'CopyIf.Keeps*' 'Tuples.AHundredBytesWide/*')
lines=('Lines.RowsFollowTheTree/*' 'Lines.ColumnsFollowTheTree/*' 'HeavyOperators.FollowTheTreeOfEach*'
  'Structs.OfTwenty*' 'Lines.ColumnsOfItems*')
others=('Atomics.Of*' 'Extremes.*' 'Control.AtomicAddOf*' 'Indexing.ABad*' 'Layouts.MapAtEvery*'
  'Layouts.Reversed*' 'Limits.Buffers/*' 'Limits.Operations/*' 'Structs.OfThreeBytes*' 'Structs.InRagged*')
sorts=('Sorts.KeysOfEverySpread/*' 'Sorts.PairsOfEverySpread/*')
orders=('SortSmoke.*' 'SortSegments.Ragged/*' 'NoOrder.ASortGives*' 'TopK.OfRows/*' 'NthElement.AtBoth*')
groups=('ByOffsets.FollowsTheTree/*' 'ByRanges.FollowTheTree*' 'GroupSmoke.*' 'Histograms.CountAnyNumberOfBins/*'
  'Histograms.CountAFew*' 'ExactParts.TakeAnInit*' 'ByOffsets.OfGathered*' 'ForEachRange.Visits*')
views=('Totals.MakeASoftmax*' 'Totals.GiveAResult*' 'Strided.MapsFromAndTo/*' 'Strided.TransposesStructs*'
  'First.GivesTheBits*' 'First.CarriesAPipelineOn/*')

check '' "${arrays[@]}" "${lines[@]}" "${groups[@]}" "${others[@]}" "${sorts[@]}" "${orders[@]}" "${views[@]}"
check rank_by_votes=1 "${sorts[@]}"
check clerks=0,panels=0 "${arrays[@]}" "${lines[@]:0:2}"
check two_pass=1 "${arrays[@]}" "${lines[@]:0:2}" "${groups[0]}"

status=0
for path in "$kernels"/*.h; do
  file=${path##*/}
  case $file in amdgcn.h | cuda_like.h | opencl.h | ptx.h) continue ;; esac  # preludes
  grep -q "loaded a kernel .* $file" "$log" && continue
  echo "FAILED: no kernel that ran was made from $file"
  status=1
done
exit $status
