#!/usr/bin/env bash
# Usage: no_guards.sh LIBRARY
#
# A function's static has a guard, which a child would find held for ever if it were forked during the first call.
set -euo pipefail

symbols=$(nm --demangle "$1")
[[ $symbols == *RobustMutex* ]] || { echo "FAILED: nm does not list the library's own symbols"; exit 1; }
if grep 'guard variable for .*)' <<<"$symbols"; then
  echo "FAILED: make those constinit, or make them as the library loads"
  exit 1
fi
