"""Runs clang-tidy on C++ files, for scripts/lint.

Most of its time goes on headers, so files with the same flags are joined and checked as one. A batch that has a finding
is checked again file by file, and only that result counts.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

MOST_FILES = 16

# In formatted code, whatever a namespace declares starts a line. Files that declare the same name cannot be joined.
DECLARATION = re.compile(
    r"""^(?: \#define\ (\w+)
           | (?:class|struct|enum(?:\ class)?|concept)\ (\w+)
           | (?!namespace|template)[\w\[][^=(\n]*?[ *&](\w+)(?:\ =|[({;\[])
        )""",
    re.MULTILINE | re.VERBOSE,
)
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)


@dataclass
class Batch:
    flags: tuple[str, ...] = ()
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def read_flags(build: Path) -> dict[Path, tuple[str, ...]]:
    """Each source's compiler arguments, without the names of its input and output."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"])] = tuple(words[1 : words.index("-o")])
    return flags


def join(files: Iterable[Path], flags: dict[Path, tuple[str, ...]]) -> list[Batch]:
    batches: list[Batch] = []
    for file in files:
        names = {"".join(groups) for groups in DECLARATION.findall(file.read_text())}
        for batch in batches:
            if batch.flags == flags.get(file) and len(batch.files) < MOST_FILES and batch.names.isdisjoint(names):
                break
        else:
            batch = Batch(flags.get(file, ()))
            batches.append(batch)
        batch.files.append(file)
        batch.names |= names
    return batches


def joined_text(files: Iterable[Path]) -> str:
    """Some checks look only at the main file, so the sources are copied in, less the includes that would repeat."""
    lines: list[str] = []
    for file in files:
        included = set(filter(INCLUDE.match, lines))
        lines.append(f"#line 1 {json.dumps(str(file))}")
        lines += ("" if line in included else line for line in file.read_text().splitlines())
    return "\n".join(lines) + "\n"


def findings(command: list[str]) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return "" if result.returncode == 0 else result.stdout or f"{shlex.join(command)} failed\n"


def check(batch: Batch, tidy: list[str], build: Path) -> bool:
    together = ""
    if len(batch.files) > 1:
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as source:
            source.write(joined_text(batch.files))
            source.flush()
            folders = (f"-iquote{folder}" for folder in dict.fromkeys(file.parent for file in batch.files))
            together = findings([*tidy, source.name, "--", *folders, *batch.flags])
        if not together:
            return True

    alone = "".join(findings([*tidy, "-p", str(build), str(file)]) for file in batch.files)
    if together and not alone:
        cause = next((line for line in together.splitlines() if "error" in line), together)
        print(f"note: {batch.files[0]} and others are clean, but slow to check, as they clash when joined: {cause}")
    print(alone, end="", flush=True)
    return not alone


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tidy", required=True, nargs=argparse.REMAINDER, help="clang-tidy and its options, last")
    parser.add_argument("--build", required=True, type=Path, help="the folder with compile_commands.json")
    parser.add_argument("--jobs", required=True, type=int)
    parser.add_argument("--alone", action="store_true", help="join nothing, so that a missing include shows too")
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()

    batches = join((file.resolve() for file in arguments.files), {} if arguments.alone else read_flags(arguments.build))
    batches.sort(key=lambda batch: -len(batch.files))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda batch: check(batch, arguments.tidy, arguments.build), batches))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
