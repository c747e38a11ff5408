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

# expect_tree PREFIX: the tree there is whole, and works without the build folder.
expect_tree() {
  local plugin runpaths
  for plugin in $PLUGINS; do
    [[ -f $1/$LIBDIR/libupsweep_$plugin.so ]] || fail "the $plugin plugin is not installed"
  done
  runpaths=$(readelf -d "$1/$LIBDIR"/*.so "$1/$BINDIR"/* | grep PATH)
  [[ $runpaths != *stubs* && $runpaths != *"$BUILD_DIR"* ]] || fail "a stub or build folder is searched: $runpaths"
  "$1/$BINDIR/upsweep-info" | grep cpu
}

# expect_consumer BUILD PREFIX: a user's project finds the tree at PREFIX, builds in BUILD, and runs.
expect_consumer() {
  rm -rf "$1"
  "$CMAKE" -S "$consumer" -B "$1" -DCMAKE_PREFIX_PATH="$2"
  "$CMAKE" --build "$1"
  [[ $(ldd "$1/tour") == *"=> $2/"*libupsweep.so* ]] || fail "the tour does not load the library in $2"
  expect_tour cpu "$1/tour"
}

# Prints the names that a shared library exports.
exports_of() { nm --dynamic --defined-only --demangle --format=just-symbols "$1" | sort -u; }

install_and_move() {
  rm -rf "$WORK/installed" "$tree"
  "$CMAKE" --install "$BUILD_DIR" --prefix "$WORK/installed"
  mv "$WORK/installed" "$tree"
  expect_tree "$tree"
}

find_package() { expect_consumer "$WORK/find_package" "$tree"; }

# Debugging information may name the sources, so of a binary only what is loaded is read.
names_no_checkout() {
  local file
  while read -r file; do
    if strings --data "$file" | grep -F -e "$SOURCE" -e "$BUILD_DIR"; then fail "$file names the checkout"; fi
  done < <(find "$tree" -type f)
  [[ -z $(find "$tree" -type l -lname '*/*') ]] || fail "a link leads out of its folder"
}

links_no_toolkit() {
  local plugin section
  for plugin in $PLUGINS; do
    [[ $plugin == hip && $HIP_PLATFORM == NVIDIA ]] && continue # which is only for testing
    section=$(readelf -d "$tree/$LIBDIR/libupsweep_$plugin.so")
    [[ $section == *NEEDED* ]] || fail "the $plugin plugin has no dynamic section"
    if grep -E 'PATH|lib(cuda|nvrtc|amdhip64|hiprtc)' <<<"$section"; then fail "$plugin is tied to a toolkit"; fi
  done
}

cpack() {
  local folder=$WORK/cpack prefix="$WORK/cpack/unpacked here"
  rm -rf "$folder"
  "$CPACK" --config "$BUILD_DIR/CPackConfig.cmake" -B "$folder/made"
  mkdir "$prefix"
  tar -xf "$folder/made/upsweep-$VERSION-"*.tar.gz -C "$prefix" --strip-components 1
  rm -r "$folder/made"

  expect_tree "$prefix"
  expect_consumer "$folder/consumer" "$prefix"
}

exports() {
  local headers=$SOURCE/core/include/upsweep error='^(typeinfo|typeinfo name|vtable) for upsweep::Error$' symbols
  symbols=$(exports_of "$tree/$LIBDIR/libupsweep.so")
  # The Fortran module has some of its own.
  diff <(grep -oP '^[a-z].* \Kupsweep_\w+(?=\()' "$headers/upsweep.h" | sort) \
    <(grep -P '^upsweep_(?!fortran_)' <<<"$symbols") ||
    fail "the C functions in the header (<) are not those exported (>)"
  grep -qx 'typeinfo for upsweep::Error' <<<"$symbols" || fail "up::Error's type is not exported"

  # Any other symbol is a function, a variable or a member of a class, that a public header marks for export or declares.
  local symbol function='^upsweep::(detail::|cpu::)?(Device::|Event::|Queue::)?(~?[a-zA-Z_0-9]+)([[(]|$)' mark
  while read -r symbol; do
    [[ $symbol == upsweep_* || $symbol =~ $error ]] && continue
    [[ $symbol =~ $function ]] || fail "the library exports $symbol"
    [[ ${BASH_REMATCH[2]} ]] && mark='' || mark='UPSWEEP_EXPORT .*'
    grep -rqE "$mark ${BASH_REMATCH[3]}[(;]" "$headers" || fail "the library exports $symbol, which no header does"
  done <<<"$symbols"

  local plugin
  for plugin in $PLUGINS; do
    symbols=$(exports_of "$tree/$LIBDIR/libupsweep_$plugin.so" | grep -vE "$error")
    [[ $symbols == upsweep_plugin ]] || fail "the $plugin plugin exports: $symbols"
  done
}

soname() {
  local soname=libupsweep.so.${VERSION%.*}
  [[ $(readelf -d "$tour") == *"[$soname]"* ]] || fail "a program does not ask for $soname"
  [[ $(readlink "$tree/$LIBDIR/$soname") == "libupsweep.so.$VERSION" ]] || fail "$soname is not version $VERSION"
  PKG_CONFIG_PATH=$tree/$LIBDIR/pkgconfig pkg-config --exact-version "$VERSION" upsweep ||
    fail "pkg-config does not give version $VERSION"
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
  export ROCM_PATH=$WORK/no_libraries
  export LD_LIBRARY_PATH=$ROCM_PATH/lib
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

  # Unoptimised and for one instruction set, to be quick. A plugin is only planned, for the same reason.
  "$CMAKE" -G Ninja -S "$consumer" -B "$build" -DREPOSITORY="file://$repository" \
    -DCOMMIT="$("${git[@]}" rev-parse HEAD)" -DUPSWEEP_CUDA=OFF -DUPSWEEP_HIP=OFF -DUPSWEEP_OPENCL=AUTO \
    -DCMAKE_CXX_FLAGS=-DHWY_COMPILE_ONLY_STATIC
  [[ $PLUGINS != *opencl* || $(ninja -C "$build" -t commands tour) == *libupsweep_opencl.so* ]] ||
    fail "building a program would not build the OpenCL plugin"
  "$CMAKE" --build "$build" --target upsweep_ir --parallel 2
}

fetch_content_built() {
  local build=$WORK/fetch_content
  "$CMAKE" "$build" -DUPSWEEP_OPENCL=OFF
  "$CMAKE" --build "$build" --target tour --parallel 2
  expect_tour cpu "$build/tour"
}

# The examples of 1.0.0, from the repository's history, build on the installed tree and pass their own tests.
examples_of_1_0() {
  local old=$WORK/1.0.0 build=$WORK/1.0.0/build language
  rm -rf "$old"
  mkdir -p "$old"
  git -C "$SOURCE" archive a893f81 examples | tar -x -C "$old" || exit 77
  "$CMAKE" -S "$SOURCE/tests/package/old_examples" -B "$build" -DCMAKE_PREFIX_PATH="$tree" -DEXAMPLES="$old/examples"
  "$CMAKE" --build "$build" --parallel 2
  "$CTEST" --test-dir "$build" --output-on-failure --no-tests=error
  for language in c ${FC:+fortran} ${MPIEXEC:+mpi}; do
    "$CMAKE" -S "$old/examples/$language" -B "$old/$language" -DCMAKE_PREFIX_PATH="$tree"
    "$CMAKE" --build "$old/$language"
  done
  "$old/c/example" | tee "$old/c.txt" | grep checksum
  [[ -z $FC ]] || "$old/fortran/example" | diff - "$old/c.txt"
  [[ -z ${MPIEXEC:-} ]] || "$MPIEXEC" -n 2 "$old/mpi/offsets"
}

"$1"
