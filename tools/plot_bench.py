#!/usr/bin/env python3
"""Draws speed against size and against row length, from the JSON of upsweep-bench. Needs matplotlib.

    upsweep-bench --filter '^(sweep|rows|order/sweep)/' --json bench.json
    tools/plot_bench.py bench.json --output docs/plots

Writes scan-size.svg, reduce-size.svg, sort-size.svg, scan-rows.svg and reduce-rows.svg, or those that the reports have
cases for.
"""

import argparse
import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Json = dict[str, Any]

# The background is the page's, so every colour has a contrast of at least 3 with both white and near-black.
INK = "#7a828c"
OURS = "#2b7de9"
PEERS = (("#d9660b", "s"), ("#1f9d6b", "^"), ("#b45fd0", "D"), ("#e0506e", "v"), ("#9a8a12", "P"))

STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text, which keeps the files small
    "svg.hashsalt": "upsweep",  # ids are otherwise random
    "font.size": 10.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
}

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    cases: str  # matches the whole of their base names
    by_rows: bool
    in_keys: bool = False  # a sort is far below a copy, and its bytes say little


PLOTS = (
    Plot("scan-size", "Scan of float", r"sweep/scan/\d+|scan/f32/inclusive", by_rows=False),
    Plot("reduce-size", "Reduce of float", r"sweep/reduce/\d+|reduce/f32", by_rows=False),
    Plot("sort-size", "Sort of random uint32", r"order/sweep/\d+|order/sort/u32", by_rows=False, in_keys=True),
    Plot("scan-rows", "Scan of rows of float", r"rows/scan/\d+", by_rows=True),
    Plot("reduce-rows", "Reduce of rows of float", r"rows/reduce/\d+", by_rows=True),
)


@dataclass(frozen=True)
class Line:
    role: str
    name: str


# Gigabytes or billions of keys a second, by the number of items or the row length.
Lines = dict[Line, dict[int, float]]


def choose_device(reports: Sequence[Json], wanted: str | None) -> Json:
    devices: list[Json] = [device for report in reports for device in report["devices"]]
    matches = [device for device in devices if wanted in (None, device["id"], device["id"].split(":")[0])]
    if not matches:
        raise ValueError(f"the reports have no device {wanted}, only {', '.join(sorted({d['id'] for d in devices}))}")
    if any(device["id"] == matches[0]["id"] and device != matches[0] for device in devices):
        raise ValueError(f"the reports are from different hardware for {matches[0]['id']}")
    return matches[0]


def gather(plot: Plot, cases: Sequence[Json], device: str) -> Lines:
    """Where rows were run at several sizes, the largest counts."""
    lines: Lines = defaultdict(dict)
    for case in sorted(cases, key=lambda case: int(case["items"])):
        if not re.fullmatch(plot.cases, case["base"]):
            continue
        if "error" in case or any(contender["check"] == "wrong" for contender in case["contenders"]):
            raise ValueError(f"{case['name']} failed, so its speed means nothing")
        for contender in case["contenders"]:
            if device in contender["devices"] and not (plot.in_keys and contender["role"] == "copy"):
                x = case["width" if plot.by_rows else "items"]
                speed = case["items"] / contender["seconds"] if plot.in_keys else contender["bytes_per_second"]
                lines[Line(contender["role"], contender["name"])][x] = speed / 1e9
    return lines


def power_of_two(power: int) -> str:
    return "2" + str(power).translate(SUPERSCRIPTS)


def place_sizes(axes: Axes, sizes: Sequence[int]) -> dict[int, float]:
    """Labels a logarithmic axis, and returns where each size lies on it."""
    lowest, highest = math.ceil(math.log2(sizes[0])), math.floor(math.log2(sizes[-1]))
    powers = range(lowest, highest + 1, 2 if highest - lowest > 10 else 1)
    axes.set_xticks(powers, [power_of_two(power) for power in powers])
    axes.set_xlabel("Items")
    return {size: math.log2(size) for size in sizes}


def place_lengths(axes: Axes, lengths: Sequence[int]) -> dict[int, float]:
    """Spaces row lengths evenly, as 1000, 1001 and 1024 differ in speed and would coincide on any scale."""

    def label(length: int) -> str:
        if length >= 10_000 and length.bit_count() == 1:
            return power_of_two(length.bit_length() - 1)
        if length >= 10_000 and str(length).rstrip("0") == "1":
            return "10" + str(len(str(length)) - 1).translate(SUPERSCRIPTS)
        return str(length)

    axes.set_xticks(range(len(lengths)), [label(length) for length in lengths], fontsize="small")
    axes.set_xlabel("Items in a row")
    return {length: place for place, length in enumerate(lengths)}


def draw_lines(axes: Axes, lines: Lines, places: dict[int, float]) -> None:
    peer_styles = cycle(PEERS)
    for line in sorted(lines, key=lambda line: (("ours", "peer", "copy").index(line.role), line.name)):
        xs, ys = zip(*sorted((places[x], y) for x, y in lines[line].items()), strict=True)
        if line.role == "ours":
            axes.plot(xs, ys, label="Upsweep", color=OURS, linewidth=2.4, marker="o", markersize=4.5, zorder=3)
        elif line.role == "peer":
            colour, marker = next(peer_styles)
            axes.plot(xs, ys, label=line.name, color=colour, linewidth=1.4, marker=marker, markersize=3.8)
        else:
            axes.plot(xs, ys, label=line.name, color=INK, linewidth=1.4, linestyle="--")


def draw(plot: Plot, lines: Lines, hardware: str) -> Figure:
    figure = Figure(figsize=(7.2, 3.6), layout="constrained")
    axes = figure.add_subplot()
    xs = sorted({x for points in lines.values() for x in points})
    draw_lines(axes, lines, place_lengths(axes, xs) if plot.by_rows else place_sizes(axes, xs))

    axes.set_ylim(bottom=0)
    axes.grid(axis="y", color=INK, alpha=0.25, linewidth=0.6)

    axes.set_title(f"{plot.title}: {hardware}", loc="left", fontweight="bold", fontsize="medium")
    axes.set_ylabel("Billions of keys a second" if plot.in_keys else "GB/s read and written")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def write_plots(reports: Sequence[Json], device: Json, folder: Path, suffix: str) -> None:
    cases = [case for report in reports for case in report["cases"]]
    gathered = {plot: gather(plot, cases, device["id"]) for plot in PLOTS}
    drawable = {plot: lines for plot, lines in gathered.items() if any(len(points) > 1 for points in lines.values())}
    if not drawable:
        raise ValueError("the reports have no sweep and no rows: run upsweep-bench --filter 'sweep/|^rows/'")
    folder.mkdir(parents=True, exist_ok=True)
    for plot, lines in drawable.items():
        path = folder / f"{plot.name}.{suffix}"
        metadata = {"Date": None, "Creator": None} if suffix == "svg" else {"Software": None}
        draw(plot, lines, device["name"]).savefig(path, transparent=True, dpi=144, metadata=metadata)
        print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", nargs="+", type=Path, metavar="JSON", help="what upsweep-bench --json wrote")
    parser.add_argument("--output", type=Path, default=Path(), metavar="FOLDER", help="default: the current one")
    parser.add_argument("--device", help="such as cuda or opencl:1; default: the first in the reports")
    parser.add_argument("--format", choices=("svg", "png"), default="svg", help="default: svg")
    arguments = parser.parse_args()

    matplotlib.rcdefaults()  # the user's own settings would change the files
    matplotlib.rcParams.update(STYLE)
    try:
        reports = [json.loads(path.read_text(encoding="utf-8")) for path in arguments.reports]
        write_plots(reports, choose_device(reports, arguments.device), arguments.output, arguments.format)
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        sys.exit(f"{parser.prog}: not a report from upsweep-bench --json: {error!r}")
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
