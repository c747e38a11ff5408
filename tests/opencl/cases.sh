#!/usr/bin/env bash
# Usage: cases.sh CASE, with the environment that CMakeLists.txt gives. Status 77 means skipped.
set -euo pipefail

installed=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}
own=$WORK/$1
rm -rf "$own"
mkdir -p "$own/vendors"

# A case sees only the drivers that it registers. The drivers' own caches outlast it, to make the next run quick.
export OCL_ICD_VENDORS=$own/vendors/ UPSWEEP_BACKEND=opencl UPSWEEP_CACHE_DIR=$own/cache
export POCL_CACHE_DIR=$WORK/pocl_cache MESA_SHADER_CACHE_DIR=$WORK/mesa_cache
unset OCL_ICD_FILENAMES UPSWEEP_TUNING

fail() {
  echo "FAILED: $*"
  exit 1
}

skip() {
  echo "SKIPPED: $*"
  exit 77
}

# use_driver NAME PACKAGE
use_driver() {
  [[ -f $installed/$1.icd ]] || skip "$installed has no $1.icd; install $2"
  cp "$installed/$1.icd" "$OCL_ICD_VENDORS"
}

use_pocl() { use_driver pocl pocl-opencl-icd; }

use_faulty_driver() {
  echo "$FAULTY_DRIVER" >"$OCL_ICD_VENDORS/faulty.icd"
  echo "$own/libabsent.so" >"$OCL_ICD_VENDORS/absent.icd"
}

# shape THREADS BYTES_A_THREAD [MORE]
shape() { export UPSWEEP_TUNING="scan_threads=$1, reduce_threads=$1, scan_bytes=$2, reduce_bytes=$2, ${3:-}"; }

# PoCL takes minutes to compile the barriers of segments, which it needs only with more than one thread.
segments='segment_threads=16, segment_bytes=16, bin_threads=16'

run() { "$CONFORMANCE" --gtest_filter="$1"; }

# What only a real driver can show: the backend's calls, each operation through its prelude, and each schedule once.
# The emulator and the CPU cover the algorithms that are composed from those.
pocl_part='Smoke.*:Queues.*:Copies.*:Pool.*:Threads.*:Processes.*:Environment.*:Statistics.*:Indexing.*'
pocl_part+=':Limits.Operations/*:Limits.Buffers/*:Limits.Nesting/*:Limits.*Accumulator*:Limits.CopyIf*'
pocl_part+=':DiskCache.Spares*:DiskCache.TheLocale*:Control.*:Conversions.*:Bits.*:Maths.*:RandomExpressions.*'
pocl_part+=':Arithmetic.OfFloat/*:Arithmetic.OfU64/*:ShortFloats.*Round*:Structs.*:Tuples.MixedWidths/*'
pocl_part+=':Lines.*FollowTheTree/*:ManyTiles.FloatSums/*:CopyIf.*:DelayedErrors.*:GuardedReads.*:Truth.Is*'
pocl_part+=':Sets.OfEveryTwoCounts*:Searches.OfAPart*'
pocl_part+=':SortSmoke.*:Sorts.ByAComparison/*:SortFusion.OutputsThatConvert/*:BadSorts.Positions*:TopK.OfALongArray/*'
pocl_part+=':GroupSmoke.*:ByRanges.Follow*:BadSegments.*That*:Histograms.CountAnyNumberOfBins*'

pocl() {
  use_pocl
  run "$pocl_part"
}

pocl_rest() {
  use_pocl
  run "-$pocl_part"
}

pocl_interop() {
  use_pocl
  "$INTEROP_TEST"
}

pocl_failing_calls() {
  use_pocl
  "$FAULTS_TEST" --gtest_filter='-Long/*'
}

pocl_failing_calls_long() {
  use_pocl
  "$FAULTS_TEST" --gtest_filter='Long/*'
}

# The tuning asks for more than the device allows.
pocl_groups_of_64() {
  use_pocl
  shape 256 16
  POCL_MAX_WORK_GROUP_SIZE=64 run 'Smoke.*-*Ragged*:*UserOperator*'
}

# Few spans are long ones, so a work-group takes many rounds and many tiles.
pocl_groups_of_4() {
  use_pocl
  shape 4 32 spans=4
  run 'Smoke.*'
}

pocl_limit_of_1() {
  use_pocl
  shape 256 16
  POCL_MAX_WORK_GROUP_SIZE=1 run 'Smoke.*:Limits.Accumulator/*'
}

pocl_memory_limits() {
  use_pocl
  POCL_MEMORY_LIMIT=1 "$MEMORY_TEST"
}

# It has no double and no exact floats, and takes the shape of a GPU.
rusticl() {
  use_driver rusticl mesa-opencl-icd
  local driver_faults='Bits.DivisionByAnyHostNumber*:DiskCache.TheLocale*'
  local mixed_widths='Extremes.OfRowsAndAxes*:Carries.FuseViewsAndTuples/*:Control.LoopsNeverSeePadding/*'
  local doubles='Arithmetic.DoubleWorks*:Arithmetic.StoringAHostDouble*'
  RUSTICL_ENABLE=llvmpipe run "Smoke.*:SortSmoke.*:$doubles:$driver_faults:$mixed_widths"
}

rusticl_whole() {
  use_driver rusticl mesa-opencl-icd
  RUSTICL_ENABLE=llvmpipe run '*'
}

need_oclgrind() { command -v oclgrind >/dev/null || skip "Oclgrind is not installed"; }

# simulate FILTER [OPTION...]. Oclgrind exits with 0 whatever it finds, so anything in its log is a failure.
simulate() {
  local status=0
  oclgrind --data-races --uniform-writes --check-api --max-errors 5 --log "$own/log" "${@:2}" \
    "$CONFORMANCE" --gtest_filter="$1" || status=$?
  [[ -s $own/log ]] || return "$status"
  cat "$own/log"
  return 1
}

oclgrind_checks() {
  need_oclgrind
  shape 16 32 "spans=4, $segments"
  simulate 'Smoke.*'
}

# Oclgrind cannot run all that its own optimiser makes of some kernels.
unoptimised=(--build-options '-cl-opt-disable -Dalways_inline=noinline')

oclgrind_sorts() {
  need_oclgrind
  shape 16 32 "merge_threads=16, merge_items=3, $segments"
  simulate 'SortSmoke.*:GroupSmoke.*' "${unoptimised[@]}"
}

# The default tile does not fit, and has to shrink.
oclgrind_small_device() {
  need_oclgrind
  shape 64 256 segment_threads=64
  simulate 'Smoke.*-*Ragged*' --max-wgsize 8 --local-mem-size 2048
  simulate 'Smoke.Ragged*' --max-wgsize 8 --local-mem-size 2048 "${unoptimised[@]}"
}

# expect_report DEFINITION WORDS [OPTION...]: a macro spoils the kernels, and the checks must notice.
expect_report() {
  shape 16 32
  if simulate 'Smoke.PairsInPlace/*' --build-options "-D$1" "${@:3}"; then fail "the spoilt kernels passed"; fi
  grep -q "$2" "$own/log" || fail "Oclgrind did not say '$2'"
}

oclgrind_sees_a_race() {
  need_oclgrind
  expect_report 'barrier(fences)=barrier(CLK_GLOBAL_MEM_FENCE)' 'data race' | tee "$own/output"
  grep -q '^1 passed' "$own/output" || fail "the results should stay right, so that the log alone fails the run"
}

oclgrind_sees_an_overrun() {
  need_oclgrind
  expect_report 'get_local_id(d)=(get_local_id(d)+16)' 'Invalid \(read\|write\)' --quick
}

faulty_drivers_hide_no_other() {
  use_pocl
  use_faulty_driver
  run 'Smoke.Map/*'

  # With the loader's own sorting off, only the backend can put the GPU first.
  local listed
  listed=$(OCL_ICD_PLATFORM_SORT=none FAULTY_DRIVER_HAS_SOUND_DEVICES=1 UPSWEEP_BACKEND=cpu "$INFO" | grep '^opencl')
  echo "$listed"
  [[ $(wc -l <<<"$listed") == 3 ]] || fail "PoCL and the two sound devices should be listed, and no others"
  grep -q '^opencl:0 *Sound GPU.*not exact.*no double' <<<"$listed" || fail "the GPU is not first, or is misdescribed"
}

auto_passes_over_an_inexact_gpu() {
  use_faulty_driver
  local told
  # Whatever else the machine has, OpenCL is tried only if CUDA and HIP find nothing.
  told=$(CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1 FAULTY_DRIVER_HAS_SOUND_DEVICES=1 UPSWEEP_BACKEND=auto \
    UPSWEEP_LOG=1 "$INFO" 2>&1)
  echo "$told"
  [[ $told == *'Sound GPU are not exact; name opencl:0'* ]] || fail "the reason is missing"
  [[ $told == *'Chosen: cpu:0'* ]] || fail "the CPU was not chosen"
}

faulty_drivers_are_explained() {
  use_faulty_driver
  local reason words
  reason=$(UPSWEEP_BACKEND=cpu "$INFO" | grep '^opencl')
  echo "$reason"
  for words in 'no OpenCL device' 'Empty lists none' 'Broken fails to list' 'does not answer' \
    'Ancient is older than OpenCL 1.2' 'Backwards is big-endian' 'Offline has no compiler'; do
    [[ $reason == *"$words"* ]] || fail "the reason does not say '$words'"
  done
}

# Whatever else is installed, such as a GPU's driver, takes the whole suite.
other_drivers() {
  local file
  for file in "$installed"/*.icd; do
    [[ ! -f $file || $file == */pocl.icd ]] || cp "$file" "$OCL_ICD_VENDORS"
  done
  unset UPSWEEP_BACKEND
  [[ $("$INFO") == *$'\n'opencl:0* ]] || skip "no driver but PoCL offers a device"
  run '*/opencl_*'
}

"$1"
