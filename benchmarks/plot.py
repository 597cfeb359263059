"""Draws the rate against streams and against occupancy, from files that `stripunpack bench --json` has printed."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

Results = dict[str, Any]

STRIPS = 9_316_352
CMS_KHZ = 110
# Colours that colour-blind readers can tell apart, with a marker each.
STYLES = {
    "resident-unpack": ("#000000", "D"),
    "resident-cluster": ("#0072b2", "o"),
    "pinned-cluster": ("#d55e00", "s"),
    "per-event-cluster": ("#009e73", "^"),
    "pageable-cluster": ("#cc79a7", "v"),
}


def draw(axes: Axes, files: list[Path], label: str, x_of: Callable[[Results], float]) -> None:
    runs = sorted((json.loads(file.read_text()) for file in files), key=x_of)
    for name, (colour, marker) in STYLES.items():
        points = [(x_of(run), 1e3 / c["us_per_event"]) for run in runs for c in run["cases"] if c["name"] == name]
        if points:
            axes.plot(*zip(*points, strict=True), label=name, color=colour, marker=marker)
    limits = [1e6 * run["h2d_gb_per_s"] / run["bytes_per_event"] for run in runs]
    axes.plot([x_of(run) for run in runs], limits, label="limit of the bus", color="grey", linestyle="--")
    axes.axhline(CMS_KHZ, label="CMS readout", color="grey", linestyle=":")
    axes.set(xlabel=label, ylabel="rate (kHz)", xscale="log", yscale="log", title=runs[0]["device"])
    axes.set_xticks([x_of(run) for run in runs])
    axes.set_yticks(
        [
            rate
            for rate in (5, 10, 20, 50, 100, 200, 500)
            if rate > axes.get_ylim()[0] / 2 and rate < 2 * axes.get_ylim()[1]
        ]
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:.2g}"))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_formatter(NullFormatter())
    axes.legend(fontsize="small")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the picture to write")
    parser.add_argument("--streams", type=Path, nargs="+", required=True, help="runs that differ in --streams")
    parser.add_argument("--occupancy", type=Path, nargs="+", required=True, help="runs that differ in their events")
    arguments = parser.parse_args()

    rcParams["svg.fonttype"] = "none"
    figure = Figure(figsize=(10, 4), layout="constrained")
    draw(figure.add_subplot(1, 2, 1), arguments.streams, "streams", lambda run: run["streams"])
    draw(
        figure.add_subplot(1, 2, 2),
        arguments.occupancy,
        "strips hit (%)",
        lambda run: 100 * run["digis_per_event"] / STRIPS,
    )
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
