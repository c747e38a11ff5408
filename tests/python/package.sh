#!/usr/bin/env bash
# Usage: package.sh PYTHON installed BUILD | package.sh PYTHON pip SOURCE
#
# Checks the package as a user gets it: the files that a wheel holds, or a wheel that pip builds from the last commit.
# PYTHON has NumPy and PyTorch.
set -euo pipefail
python=$1
work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
cd -- "$work"

if [[ $2 == pip ]]; then
  "$python" -m pip install --quiet --no-deps --target site "git+file://$3"
else
  cmake --install "$3" --component python --prefix site >/dev/null
fi

# There is no compiler on this PATH.
run() { env -i PYTHONPATH="$work/site" PYTHONDONTWRITEBYTECODE=1 UPSWEEP_CACHE_DIR="$work/cache" "$python" -c "$1"; }
check='
import pathlib, sys
assert upsweep.cumulative_sum([1] * 1000000)[-1] == 1000000
loaded = {line.split()[-1] for line in pathlib.Path("/proc/self/maps").read_text().splitlines()}
def paths(name): return [path for path in loaded if f"/lib{name}" in path]
for name in ("upsweep", "hwy", "fmt", "xxhash"):
    assert paths(name) and all("/site/upsweep/lib/" in path for path in paths(name)), paths(name)
assert len(paths("gomp")) == 1 and "/torch/lib/" in paths("gomp")[0], paths("gomp")
'
run "import upsweep${check}assert 'torch' not in sys.modules"
for order in "upsweep, torch" "torch, upsweep"; do
  run "import $order; x = torch.ones(1 << 20); assert upsweep.sum(x + x) == x.sum() * 2$check"
done
[[ -f site/upsweep/lib/openmp/libgomp.so.1 && -f site/upsweep/py.typed && -f site/upsweep/_core.pyi ]]
[[ -s site/upsweep/licences/README.md && -s site/upsweep/licences/GPL-3.0.txt ]]
