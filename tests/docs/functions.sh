#!/usr/bin/env bash
# Checks, from the project's root, that the manual names each public function of C and Fortran, and no other.
set -euo pipefail

# Prints the calls that the first column of the tables in a section names.
documented() {
  sed -n "/^## $1\$/,/^## /p" docs/c-and-fortran.md |
    grep '^|' | cut -d '|' -f 2 | grep -oP 'upsweep_\w+(?=\()' | sort -u
}

in_c() { grep -oP '^[a-z].* \Kupsweep_\w+(?=\()' core/include/upsweep/upsweep.h | sort -u; }

# A type that has an interface of its name is called too.
in_fortran() { grep -hE '^ *(public ::|interface) ' bindings/fortran/*.in | grep -oP 'upsweep_\w+' | sort -u; }

status=0
diff --unified=0 --label header --label manual <(in_c) <(documented C) || status=1
diff --unified=0 --label module --label manual <(in_fortran) <(documented Fortran) || status=1
[[ $(in_c) && $(in_fortran) ]] || status=1
exit $status
