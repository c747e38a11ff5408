#!/usr/bin/env bash
# Usage: cases.sh CASE, in the environment that CMakeLists.txt sets.
set -euo pipefail

tree=$WORK/moved
consumer=$SOURCE/tests/package/consumer
tour=$WORK/tour  # built by pkg_config
export UPSWEEP_CACHE_DIR=$WORK/cache
unset UPSWEEP_BACKEND UPSWEEP_LOG

fail() { echo "FAILED: $*" >&2; exit 1; }

# expect_tour BACKEND PROGRAM: with UPSWEEP_BACKEND=BACKEND, the tour gives the right numbers on the CPU.
expect_tour() {
  local output
  output=$(UPSWEEP_BACKEND=$1 "$2")
  echo "$output"
  [[ $output == "on cpu"*": energy 30, smoothed 1 2.5 4.25 6.125" ]] || fail "the tour's output is wrong"
}

# expect_error BACKEND PATTERN: the tour catches an up::Error that names the backend and matches the pattern.
expect_error() {
  local output status=0
  output=$(UPSWEEP_BACKEND=$1 "$tour" 2>&1) || status=$?
  echo "$output"
  ((status == 1)) || fail "$1: the exit status is $status, not 1"
  [[ $output == *"$1"* && $output =~ $2 ]] || fail "$1: the message does not match '$2'"
}

# expect_example LANGUAGE CMAKE_ARGUMENT...: examples/LANGUAGE builds on the installed tree, and prints what C++ does.
expect_example() {
  local build=$WORK/$1_example want got
  rm -rf "$build"
  "$CMAKE" -S "$SOURCE/examples/$1" -B "$build" -DCMAKE_PREFIX_PATH="$tree" "${@:2}"
  "$CMAKE" --build "$build"
  want=$(UPSWEEP_BACKEND=cpu "$EXAMPLE_IN_CPP")
  got=$("$build/example")
  echo "$got"
  [[ $got == *checksum* && $got == "$want" ]] || fail "C++ prints: $want"
}

install_and_move() {
  rm -rf "$WORK/installed" "$tree"
  "$CMAKE" --install "$BUILD_DIR" --prefix "$WORK/installed"
  mv "$WORK/installed" "$tree"

  local plugin runpaths
  for plugin in $PLUGINS; do
    [[ -f $tree/$LIBDIR/libupsweep_$plugin.so ]] || fail "the $plugin plugin is not installed"
  done
  runpaths=$(readelf -d "$tree/$LIBDIR"/*.so "$tree/$BINDIR"/* | grep PATH)
  [[ $runpaths != *stubs* && $runpaths != *"$BUILD_DIR"* ]] || fail "a stub or build folder is searched: $runpaths"
  "$tree/$BINDIR/upsweep-info" | grep cpu
}

find_package() {
  rm -rf "$WORK/find_package"
  "$CMAKE" -S "$consumer" -B "$WORK/find_package" -DCMAKE_PREFIX_PATH="$tree"
  "$CMAKE" --build "$WORK/find_package"
  expect_tour cpu "$WORK/find_package/tour"
}

mpi_example() {
  rm -rf "$WORK/mpi"
  "$CMAKE" -S "$SOURCE/examples/mpi" -B "$WORK/mpi" -DCMAKE_PREFIX_PATH="$tree"
  "$CMAKE" --build "$WORK/mpi"
  UPSWEEP_BACKEND=cpu "$MPIEXEC" -n 2 "$WORK/mpi/offsets" | sort |
    diff - <(printf 'rank %s\n' '0 writes bytes 0 to 60' '1 writes bytes 60 to 121')
  [[ $(readelf -d "$tree/$LIBDIR"/*.so) != *libmpi* ]] || fail "the library links MPI"
}

pkg_config() {
  # xargs undoes pkg-config's quoting of spaces.
  PKG_CONFIG_PATH=$tree/$LIBDIR/pkgconfig pkg-config --cflags --libs upsweep |
    xargs "$CXX" -std=c++20 "$SOURCE/examples/tour.cpp" -o "$tour" -Wl,-rpath,"$tree/$LIBDIR"
  expect_tour cpu "$tour"
}

c_example() {
  expect_example c -DCMAKE_C_FLAGS='-std=c99 -pedantic -Wall -Wextra -Wconversion -Wstrict-prototypes -Werror' \
    -DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON
}

fortran_example() { expect_example fortran; }

backend_not_built() {
  export LD_LIBRARY_PATH=$WORK/no_plugins
  rm -rf "$LD_LIBRARY_PATH"
  mkdir "$LD_LIBRARY_PATH"
  cp -P "$tree/$LIBDIR"/libupsweep.so* "$LD_LIBRARY_PATH"

  expect_tour auto "$tour"
  local backend
  for backend in cuda hip opencl; do expect_error $backend 'not built'; done
}

no_gpu_library() {
  # Empty files hide the vendors' libraries, whichever of them this machine has.
  export LD_LIBRARY_PATH=$WORK/no_libraries
  mkdir -p "$LD_LIBRARY_PATH"
  touch "$LD_LIBRARY_PATH"/{libcuda.so.1,libnvrtc.so.{12,13},lib{amdhip64,hiprtc}.so.{5,6,7},libOpenCL.so.1}

  expect_tour auto "$tour"
  local backend
  for backend in $PLUGINS; do expect_error "$backend" 'lib(cuda|nvrtc|amdhip64|hiprtc|OpenCL)\.so'; done
}

no_device() {
  # The plugin and the ICD loader both load, but no driver is registered.
  export OCL_ICD_VENDORS=$WORK/no_vendors/
  unset OCL_ICD_FILENAMES
  mkdir -p "$OCL_ICD_VENDORS"
  expect_error opencl 'no (OpenCL )?(platform|driver|device)'
}

fetch_content() {
  # A repository of the product as it is now, committed or not. It is kept, so that the next build is incremental.
  local repository=$WORK/upsweep.git build=$WORK/fetch_content
  export GIT_CONFIG_GLOBAL=/dev/null
  git init --quiet --bare --initial-branch=main "$repository"
  local git=(git -C "$SOURCE" --git-dir="$repository" --work-tree=. -c user.name=test -c user.email=test@localhost)
  "${git[@]}" add CMakeLists.txt cmake core backends bindings tools
  "${git[@]}" commit --quiet --allow-empty --message snapshot

  # Unoptimised and with one plugin at most, to be quick.
  "$CMAKE" -S "$consumer" -B "$build" -DREPOSITORY="file://$repository" -DCOMMIT="$("${git[@]}" rev-parse HEAD)" \
    -DUPSWEEP_CUDA=OFF -DUPSWEEP_HIP=OFF
  local plugin=$build/_deps/upsweep-build/lib/libupsweep_opencl.so
  rm -f "$plugin"
  "$CMAKE" --build "$build" --target tour --parallel 2
  expect_tour cpu "$build/tour"
  [[ $PLUGINS != *opencl* || -f $plugin ]] || fail "building a program did not build the OpenCL plugin"
}

"$1"
