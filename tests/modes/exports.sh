#!/usr/bin/env bash
# Usage: exports.sh LIBRARY INCLUDE_FOLDER GCC
#
# Fails if a type whose layout depends on libstdc++'s mode can cross the library's boundary.
set -euo pipefail
library=$1 include=$2 gcc=$3

fail() {
  echo "FAILED: $*"
  exit 1
}

# Prints each of the headers' classes with its size, in the mode that the arguments choose.
sizes() {
  printf '#include <upsweep/%s.hpp>\n' upsweep cpu launch sharded detail/ranks |
    "$gcc" -std=c++20 -I"$include" "$@" -fsyntax-only -fdump-lang-class=/dev/stdout -x c++ - |
    awk '/^Class upsweep::[A-Za-z_:]+$/ { name = $2; getline; print name, $1 }' | sort -u
}

# A struct may hold a string or a container only if it is tagged, and those that are tagged do.
tagged=$(grep -rhoP '(struct|class) UPSWEEP_DETAIL_MODE_TAG \K\w+' "$include" | sort)
changing=$(comm -23 <(sizes) <(sizes -D_GLIBCXX_DEBUG -D_GLIBCXX_USE_CXX11_ABI=0) | sed 's/.*:://; s/ .*//' | sort)
diff <(echo "$changing") <(echo "$tagged") || fail "the classes that change size (<) are not those with the tag (>)"

containers='string|basic_string|vector|deque|list|forward_list|bitset|(unordered_)?(multi)?(map|set)'
dependent="cxx11|__debug|std::($containers)\b|\b(${tagged//$'\n'/|})\b"

symbols=$(nm --dynamic --defined-only --demangle "$library")
[[ $symbols == *upsweep::Device::Device* ]] || fail "nm does not list the exports"
if grep -E "$dependent" <<<"$symbols"; then fail "those exports name a type that depends on the mode"; fi

# A symbol leaves out the type of a result or a variable.
if grep -rE "UPSWEEP_EXPORT [^(]*($dependent)" "$include"; then fail "those have a type that depends on the mode"; fi
