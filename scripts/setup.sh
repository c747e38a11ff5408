# shellcheck shell=bash
# What the scripts share: installing whatever is missing, on Debian 12+ or Ubuntu 24.04.
# System packages come from apt. Everything else goes into .deps/, which can be deleted at any time.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Installs those of the named Debian packages that are missing.
need_packages() {
  have dpkg-query || die "this script needs Debian or Ubuntu; elsewhere, install the like of these and run CMake: $*"
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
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
  local venv=$deps/$1
  shift
  [[ -f $venv/installed && $(<"$venv/installed") == "$venv $*" ]] && return

  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
  say "installing with pip into $venv: $*"
  python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: "$@" >&2
  echo "$venv $*" >"$venv/installed"
}
