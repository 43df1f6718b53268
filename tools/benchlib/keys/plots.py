"""The two plots. They have no background, and colours that read on a light or a dark page."""

import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ..report import Figures, number
from . import journal, product, reading, writing

INK = "#7d8590"
OURS = "#2f81f7"
REJECTED = "#c9802b"

STYLE = {
    "font.family": "sans-serif", "font.size": 9, "axes.titlesize": 10,
    "svg.fonttype": "none", "svg.hashsalt": "notetrail",
    "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color",
                     "ytick.color"], INK),
}

# Job, title, axis, and whether the axis is logarithmic.
PANELS = [
    (writing.WINDOW_SHARE, "Busiest region", f"% of {writing.WINDOW:,} consecutive writes", False),
    (writing.RATE, "Writing (longer is better)", "sightings/s", False),
    (reading.TRACE, "One trace", "ms", False),
    (reading.RANGE, "Range of 1,000 serials", "ms", False),
    (reading.PREFIX, "Prefix of 5", "ms, logarithmic", True),
    (reading.SUFFIX, "Suffix of 5", "ms, logarithmic", True),
]


def _medians_and_whiskers(
        series: Sequence[Sequence[float]]) -> tuple[list[float], list[list[float]]]:
    medians = [statistics.median(values) for values in series]
    return medians, [[median - min(values) for median, values in zip(medians, series)],
                     [max(values) - median for median, values in zip(medians, series)]]


def _plain_numbers(axis: Any) -> None:
    axis.set_major_formatter(lambda value, _: number(value))
    axis.set_minor_locator(NullLocator())


def _save(figure: Any, path: Path) -> None:
    figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})


def _panel(axes: Any, by_design: dict[str, list[float]], logarithmic: bool) -> None:
    ours = [scheme.name for scheme in product.SCHEMES]
    medians, whiskers = _medians_and_whiskers(list(by_design.values()))
    axes.barh(list(by_design), medians, xerr=whiskers, height=0.6, log=logarithmic, ecolor=INK,
              color=[OURS if name in ours else REJECTED for name in by_design],
              error_kw={"linewidth": 1, "capsize": 2})
    for place, (median, values) in enumerate(zip(medians, by_design.values())):
        axes.annotate(number(median), (max(values), place), xytext=(4, 0), va="center",
                      textcoords="offset points")
    if logarithmic:
        everything = [value for values in by_design.values() for value in values]
        axes.set_xlim(min(everything) / 3, max(everything) * 8)
    else:
        axes.margins(x=0.4)
        axes.locator_params(axis="x", nbins=3)
    _plain_numbers(axes.xaxis)


def key_designs(figures: Figures, path: Path) -> None:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(9, 4.8), layout="constrained")
        grid = figure.subplots(2, 3, sharey=True).flatten()
        for axes, (job, title, unit, logarithmic) in zip(grid, PANELS):
            _panel(axes, figures.jobs[job], logarithmic)
            axes.set(title=title, xlabel=unit)
        grid[0].invert_yaxis()
        figure.suptitle("Row keys on HBase: median and range. notetrail offers the blue ones.")
        _save(figure, path)


def journal_scan(figures: Figures, path: Path) -> None:
    sizes = list(journal.SPANS)
    looks = {journal.FOUR_TABLES: ("four tables, a row a record", REJECTED, "s--"),
             journal.ONE_TABLE: ("one table, a row a record", INK, "^:"),
             journal.CHUNKS: ("notetrail's journal, a row a chunk", OURS, "o-")}
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(6, 3.6), layout="constrained")
        axes = figure.subplots()
        for layout, (label, colour, line) in looks.items():
            medians, whiskers = _medians_and_whiskers(
                [figures.jobs[journal.job_of(size)][layout] for size in sizes])
            axes.errorbar(sizes, medians, whiskers, fmt=line, color=colour, label=label, capsize=2)
        axes.set(xscale="log", yscale="log", title="One ATM's records from HBase: median and range",
                 xlabel="records in the span, logarithmic", ylabel="ms, logarithmic")
        axes.locator_params(axis="y", subs=(1, 2, 5))
        _plain_numbers(axes.xaxis)
        _plain_numbers(axes.yaxis)
        axes.legend()
        _save(figure, path)
