"""A benchmark's report as a chart."""

from typing import Any, BinaryIO

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from touchline.benchmarks.agents import EXPERT, TRAINING
from touchline.benchmarks.ours import STANDARD_SIZE
from touchline.benchmarks.ratios import KERNEL
from touchline.benchmarks.tables import Report, key_of, short
from touchline.envs.core.support.outputs import Output

_OURS, _PEER = "#1f7a4d", "#9aa5b1"
_CREATOR = "Touchline benchmark chart"
# As matplotlib begins them: a paper that includes the chart takes over its metadata.
_STARTS = b"\x89PNG", b'<?xml version="1.0" encoding="utf-8"', b"%PDF-1.4\n%\xac\xdc \xab\xba"
CHART = Output.marked("chart", _STARTS, _CREATOR)


def _bars(axes: Any, report: Report, unit: str) -> None:
    names = {KERNEL.subject, *(game["name"] for game in report["games"])}
    rows = [
        row
        for row in report["measurements"]
        if unit in row["per_second"]
        and row["work"] not in ("floor", EXPERT, TRAINING)
        and row["threads"] == 1
        and (row["work"] != "batch" or row["size"] == STANDARD_SIZE)
    ]
    rows.sort(key=lambda row: row["per_second"][unit]["median"])
    for place, row in enumerate(rows):
        median, low, high = row["per_second"][unit].values()
        colour = _OURS if row["subject"] in names else _PEER
        axes.barh(
            place, median, xerr=[[median - low], [high - median]], color=colour, ecolor="#333"
        )
        axes.text(high * 1.12, place, short(median), va="center", fontsize=9)
    labels = [f"{row['subject']}: {key_of(row)}" for row in rows]
    axes.set_yticks(range(len(rows)), labels, fontsize=9)
    axes.set(xscale="log", title=f"{unit.capitalize()} a second, one core")
    axes.margins(x=0.14, y=0.02)
    _plain(axes, axes.xaxis)


def _scaling(axes: Any, report: Report) -> None:
    most = max(report["plan"]["threads"])
    for number, game in enumerate(report["games"]):
        for threads in sorted({min(report["plan"]["threads"]), most}):
            points = [
                (row["size"], row["per_second"]["decisions"]["median"])
                for row in report["measurements"]
                if (row["subject"], row["work"], row["threads"]) == (game["name"], "batch", threads)
            ]
            if not points:  # every batch had fewer games than threads
                continue
            label = game["name"] + (f", {threads} threads" if threads > 1 else "")
            style = "o--" if threads > 1 else "o-"
            axes.plot(*zip(*points, strict=True), style, c=f"C{number}", ms=3, label=label)
    axes.set(xscale="log", yscale="log", title="Decisions a second by batch size", xlabel="games")
    axes.set_xlim(left=max(axes.get_xlim()[0], 0.5))
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))  # a run may span no power of ten
    if axes.lines:
        axes.legend(fontsize=8, frameon=False)
    _plain(axes, axes.xaxis, axes.yaxis)


def _plain(axes: Any, *scales: Any) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    for scale in scales:
        scale.set_major_formatter(EngFormatter(sep=""))
        scale.set_minor_formatter(NullFormatter())


def report_figure(report: Report) -> Figure:
    flicks = any("flicks" in row["per_second"] for row in report["measurements"])
    figure = Figure(figsize=(13, 7), layout="constrained")
    mosaic: Any = [["decisions", "flicks" if flicks else "sizes"], ["decisions", "sizes"]]
    panels = figure.subplot_mosaic(mosaic, height_ratios=[1, 2])
    for name, axes in panels.items():
        if name == "sizes":
            _scaling(axes, report)
        else:
            _bars(axes, report, name)
    note = "Whiskers: lowest and highest run. Grey: other libraries, which play other games."
    figure.supxlabel(f"{report['machine']['processor']}. {note}", fontsize=9)
    return figure


def save_chart(figure: Figure, file: BinaryIO, image_format: str) -> None:
    figure.savefig(file, format=image_format, dpi=100, metadata={"Creator": _CREATOR})
