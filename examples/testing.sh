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

# refuse MESSAGE COMMAND...
refuse() {
  local output
  if output=$("${@:2}" 2>&1); then fail "${*:2} succeeded"; fi
  [[ $output == *"$1"* ]] || fail "${*:2} did not say '$1', but: $output"
}
