# shellcheck shell=bash
# Starts an example's test in an empty folder, which goes when the test ends.
export LC_ALL=C
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

fail() {
  echo "FAILED: $*" >&2
  exit 1
}
