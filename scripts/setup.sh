# shellcheck shell=bash
# What the scripts share: installing whatever is missing, on Debian 12+ or Ubuntu 24.04.
# System packages come from apt. Everything else goes into .deps/, which can be deleted at any time.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Installs those of the named Debian packages that are missing. For PACKAGE=PROGRAM, any PROGRAM on PATH will do.
need_packages() {
  have dpkg-query || die "this needs Debian or Ubuntu; elsewhere, install the like of these and run CMake: ${*%=*}"
  local package missing=() as_root=()
  for package; do
    if [[ $package == *=* ]]; then
      have "${package#*=}" || missing+=("${package%=*}")
    elif [[ $(dpkg-query -W -f '<${db:Status-Status}>' "$package" 2>/dev/null) != *'<installed>'* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  if (($(id -u) != 0)); then
    have sudo || die "there is no sudo here; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# need_wheels NAME REQUIREMENT...: makes .deps/NAME a virtual environment with those PyPI packages.
need_wheels() {
  local venv
  venv=$(realpath -m -- "$deps/$1") # through a link, it would look out of date and be emptied
  shift
  [[ -f $venv/installed && $(<"$venv/installed") == "$venv $*" ]] && return

  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
  say "installing with pip into $venv: $*"
  python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: "$@" >&2
  echo "$venv $*" >"$venv/installed"
}

# Installs what the product needs, and any further packages.
need_product_packages() {
  need_packages g++=g++ cmake=cmake ninja-build=ninja pkg-config=pkg-config \
    libhwy-dev libfmt-dev libxxhash-dev libcli11-dev nlohmann-json3-dev ocl-icd-opencl-dev "$@"
}

# Installs what builds, tests and checks the Python package, and sets python to its interpreter.
need_python() {
  # shellcheck disable=SC2034 # it is the caller's
  python=$(realpath -m -- "$deps/python")/bin/python
  python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    need_packages python3-dev
  need_wheels python --no-compile nanobind==3.1.0 numpy==2.4.6 torch==2.11.0 jax==0.10.2 pytest==9.2.0 \
    hypothesis==6.179.0 ruff==0.14.10 mypy==1.19.1 matplotlib==3.11.2
}

cuda_root=${CUDAToolkit_ROOT:-${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}}

have_nvcc() { have nvcc || [[ -x $cuda_root/bin/nvcc ]]; }
have_cuda_toolkit() { have nvcc || [[ -f $cuda_root/include/nvrtc.h ]]; }

have_nvidia_driver() { [[ $(PATH=$PATH:/sbin ldconfig -p) == *libcuda.so.1* ]]; }

# Installs NVRTC and cuda.h from NVIDIA's wheels, which the build takes where there is no CUDA toolkit. NVRTC 12.9 suits
# every driver from CUDA 12.0 on, and every GPU from Volta on.
need_cuda_wheels() { need_wheels cuda nvidia-cuda-nvrtc-cu12==12.9.86 'nvidia-cuda-runtime-cu12==12.0.*'; }

# Installs the compilers, besides g++ and hipcc, that the tests build the public headers with. Where there is no CUDA
# toolkit, nvcc and NVRTC 13 come from NVIDIA's wheels, and the tests find them there.
need_other_compilers() {
  need_packages clang=clang++
  if have_nvcc; then return; fi
  need_wheels nvcc nvidia-cuda-{nvcc,crt,nvrtc}==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-runtime==13.0.96
}

# Installs the benchmark's peers on a GPU, CUB and Thrust 3.6, if there is a CUDA toolkit to compile them.
need_cccl() { if have_nvcc; then need_wheels cccl --no-deps cuda-cccl==1.2.1; fi; }

# Installs ROCm 6's libraries, whose hipRTC knows newer GPUs than Debian's. Sets rocm6_prefix, empty if there are none.
need_rocm6() {
  rocm6_prefix=$deps/rocm6
  [[ -f $rocm6_prefix/installed ]] && return
  if have micromamba; then
    say "installing with micromamba into $rocm6_prefix: hip-runtime-amd=6.3.3"
    rm -rf -- "$rocm6_prefix"
    micromamba create --quiet --yes --prefix "$rocm6_prefix" --override-channels --channel conda-forge \
      hip-runtime-amd=6.3.3 >&2
    touch "$rocm6_prefix/installed"
  else
    say "micromamba is not on PATH, so there is no ROCm 6: compiling the kernels for gfx942 and gfx1100 is skipped"
    rocm6_prefix=
  fi
}
