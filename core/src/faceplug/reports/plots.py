"""The plots, as matplotlib figures that need no display."""

import io
import itertools
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from faceplug.experiments.axes import Task, assignments
from faceplug.experiments.grid import Grid
from faceplug.experiments.result import Result
from faceplug.reports.escaping import one_line

_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#6f4e9c",
    "#444444",
    "#8c6d31",
    "#a6b51e",
)
_STYLE: Any = {
    "text.parse_math": False,  # labels are users' text
    "svg.fonttype": "none",  # so that the browser finds a font for any script
    "svg.hashsalt": "faceplug",
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e6e6e6",
}
_MAX_TICKS = 50
_MAX_LINES = 20


@contextmanager
def style() -> Iterator[None]:
    """Figures are made and rendered inside this."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def rendered(figure: Figure, kind: str) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, bbox_inches="tight", metadata={"Creator": "faceplug"})
    return stream.getvalue()


def curves(comparison: Grid, task: Task) -> dict[str, Figure]:
    """A task's CMC, ROC and, with strangers, open-set curves, for its best contenders."""
    results = comparison.results(task)
    leaders = sorted(results, key=lambda result: -result.accuracy)[:_MAX_LINES]
    cmc, roc = _axes("rank", "identified (%)"), _axes("false accepts (%)", "true accepts (%)")
    plots = {"cmc": cmc, "roc": roc}
    if results[0].open_set:
        plots["open-set"] = _axes("strangers accepted (%)", "enrolled, accepted and rightly named (%)")
    for result in filter(leaders.__contains__, results):
        line = _line(comparison.plan.contenders.index(result.contender), result.contender.title)
        cmc.plot(np.arange(1, len(result.cmc[:20]) + 1), 100 * result.cmc[:20], **line)
        for name, curve in (("roc", result.roc), ("open-set", result.open_set)):
            if curve:
                plots[name].semilogx(100 * curve.false.clip(1e-6), 100 * curve.true, **line)
    cmc.xaxis.set_major_locator(MaxNLocator(integer=True))
    for name in plots.keys() - {"cmc"}:
        plots[name].set(xlim=(0.1, 100), ylim=(0, 102))
        plots[name].xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        plots[name].xaxis.set_minor_formatter(NullFormatter())
    return {name: _finished(axes, comparison.heading(task)) for name, axes in plots.items()}


def sweeps(comparison: Grid) -> dict[str, Figure]:
    """For each swept option and data set: accuracy against the option's values."""
    panels: dict[tuple[str, str], dict[str, dict[str, Result]]] = {}
    for result in comparison.results():
        swept = {**result.contender.swept, **result.task.swept}
        for path, value in swept.items():
            others = assignments({other: setting for other, setting in swept.items() if other != path})
            data = f"{result.task.name} (synthetic)" if result.data.faces.synthetic else result.task.name
            title = f"{result.contender.name} ({others})" if others else result.contender.name
            panels.setdefault((data, path), {}).setdefault(title, {})[value] = result
    figures = {}
    for (data, path), lines in panels.items():
        axes, values = _axes(path, "accuracy (%)"), list(dict.fromkeys(itertools.chain(*lines.values())))
        for number, (title, points) in enumerate(list(lines.items())[:_MAX_LINES]):
            heights, spreads = zip(
                *((100 * one.accuracy, 100 * (one.deviation or 0)) for one in points.values()), strict=True
            )
            axes.errorbar(
                list(map(values.index, points)), heights, spreads, marker="o", markersize=4, **_line(number, title)
            )
        axes.set_xticks(range(len(values)), map(one_line, values))
        figures[f"{data} {path}"] = _finished(axes, data)
    return figures


def confusion(result: Result) -> Figure:
    """Each row is a true class. The colour is the root of its probes' share, so that rare errors are seen."""
    counts, names = result.confusion, list(map(one_line, result.data.classes))
    figure = Figure(figsize=(4.6, 4.6))
    axes = figure.add_subplot(xlabel="taken for", ylabel="true class")
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, interpolation="none")
    ticks = range(0, len(names), -(-len(names) // (_MAX_TICKS // 2)))
    axes.set_xticks(ticks, [names[at] for at in ticks], rotation=90, fontsize=7)
    axes.set_yticks(ticks, [names[at] for at in ticks], fontsize=7)
    for row, column in np.argwhere(counts).tolist() if len(names) <= 12 else ():
        colour = "white" if shares[row, column] > 0.35 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=8)
    return figure


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(4.2, 3)).add_subplot(xlabel=one_line(across), ylabel=up)
    axes.grid()
    return axes


def _line(number: int, title: str) -> dict[str, Any]:
    """A leading space keeps matplotlib from hiding a label that starts with an underscore."""
    dashes: Sequence[str] = ("-", "--", ":", "-.")
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "linestyle": dashes[number // len(_COLOURS) % 4],
        "label": f" {one_line(title)}",
    }


def _finished(axes: Axes, title: str) -> Figure:
    axes.set_title(one_line(title), fontsize=10)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)
    figure: Any = axes.figure
    return figure
