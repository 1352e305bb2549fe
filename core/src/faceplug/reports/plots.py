"""The plots, as matplotlib figures that need no display."""

import itertools
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from faceplug.experiments.axes import Task
from faceplug.experiments.grid import Grid
from faceplug.experiments.result import Measurement
from faceplug.maths.metrics import Curve
from faceplug.reports.escaping import one_line
from faceplug.reports.style import COLUMN, line, words

_MAX_TICKS = 25
_MAX_LINES = 20
_PLAIN = FuncFormatter(lambda value, _: f"{value:g}")


def curves(comparison: Grid, task: Task) -> dict[str, Figure]:
    """A task's CMC, ROC and, with strangers, open-set curves, for its best contenders."""
    results = comparison.results(task)
    leaders = sorted(results, key=lambda result: -result.accuracy)[:_MAX_LINES]
    lines = {result: _line(comparison, result) for result in results if result in leaders}
    plots = {}
    if not results[0].is_pairs:
        plots["cmc"] = axes = _axes("rank", "identified (%)")
        for result, looks in lines.items():
            axes.plot(np.arange(1, len(result.cmc[:20]) + 1), 100 * result.cmc[:20], markevery=0.2, **looks)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    plots["roc"] = _rates([(one.roc, looks) for one, looks in lines.items()], "false accepts (%)", "true accepts (%)")
    if open_sets := [(one.open_set, looks) for one, looks in lines.items() if one.open_set]:
        plots["open-set"] = _rates(open_sets, "strangers accepted (%)", "accepted and rightly named (%)")
    return {name: _finished(axes, comparison.heading(task)) for name, axes in plots.items()}


def sweeps(comparison: Grid) -> dict[str, Figure]:
    """For each swept option and data set: accuracy against the option's values."""
    panels: dict[tuple[str, str], dict[tuple[str, str], dict[str, Measurement]]] = {}
    for result in comparison.results():
        swept = {**result.contender.swept, **result.task.swept}
        data = f"{result.task.name} (synthetic)" if result.data.faces.synthetic else result.task.name
        for path, value in swept.items():
            others = _in_words({other: setting for other, setting in swept.items() if other != path})
            panels.setdefault((data, path), {}).setdefault((result.contender.name, others), {})[value] = result
    figures = {}
    for (data, path), series in panels.items():
        axes, places = _sweep_axes(path, list(dict.fromkeys(itertools.chain(*series.values()))))
        for (name, others), points in list(series.items())[:_MAX_LINES]:
            values = sorted(points, key=places.__getitem__)
            variant = [key for key in series if key[0] == name].index((name, others))
            axes.errorbar(
                [places[value] for value in values],
                [100 * points[value].accuracy for value in values],
                [100 * (points[value].deviation or 0) for value in values],
                elinewidth=0.6,
                label=_label(name, others),
                **line(_method_number(comparison, name), variant),
            )
        figures[f"{data} {path}"] = _finished(axes, data)
    return figures


def objectives(comparison: Grid, result: Measurement) -> Figure | None:
    """How each of a pipeline's learners did, round by round, in the first split."""
    histories = result.trials[0].objectives
    if not histories:
        return None
    axes = _axes("round", "objective")
    for variant, (name, values) in enumerate(histories.items()):
        looks = line(_method_number(comparison, result.contender.name), variant)
        axes.plot(np.arange(1, len(values) + 1), values, label=_label(name, ""), markevery=0.2, **looks)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _finished(axes, _label(result.contender.name, _in_words(result.contender.swept)))


def confusion(result: Measurement) -> Figure:
    """Each row is a true class. The colour is the root of its probes' share, so that rare errors are seen."""
    counts, names = result.confusion, [_short(name) for name in result.class_names]
    figure = Figure(figsize=(COLUMN, COLUMN), layout="constrained")
    axes = figure.add_subplot(xlabel="taken for", ylabel="true class")
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, interpolation="none")
    ticks = range(0, len(names), -(-len(names) // _MAX_TICKS))
    axes.set_xticks(ticks, [names[at] for at in ticks], rotation=90, fontsize=6)
    axes.set_yticks(ticks, [names[at] for at in ticks], fontsize=6)
    for row, column in np.argwhere(counts).tolist() if len(names) <= 12 else ():
        colour = "white" if shares[row, column] > 0.35 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=7)
    return figure


def _rates(lines: Sequence[tuple[Curve, Mapping[str, Any]]], across: str, up: str) -> Axes:
    """Only the region in which the curves differ: from the rarest false accept measured, until all are at their top."""
    axes = _axes(across, up)
    left = min(max(min(curve.false[curve.false > 0].min() for curve, _ in lines), 1e-4), 0.01)
    right = min(max(3 * max(curve.false[curve.true >= curve.true[-1]].min() for curve, _ in lines), 30 * left), 1)
    rates = np.geomspace(left, right, 300)
    for number, (curve, looks) in enumerate(lines):
        heights = curve.true[np.searchsorted(curve.false, rates, side="right") - 1]
        axes.semilogx(100 * rates, 100 * heights, markevery=(7 * number % 50, 50), **looks)
    axes.set_xlim(100 * left, 100 * right)
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.xaxis.set_minor_formatter(NullFormatter())
    return axes


def _sweep_axes(path: str, values: Sequence[str]) -> tuple[Axes, dict[str, float]]:
    """Axes for a sweep, and each value's place on them. Numbers lie where they belong, and anything else in order."""
    name, numbers = _as_numbers(path, values)
    axes = _axes(name, "accuracy (%)")
    if numbers is None:
        axes.set_xticks(range(len(values)), map(_short, values), rotation=30 if len("".join(values)) > 40 else 0)
        return axes, {value: at for at, value in enumerate(values)}
    ordered = np.sort(numbers)
    if ordered[0] > 0 and ordered[-1] >= 8 * ordered[0] and np.median(ordered) < 0.4 * (ordered[0] + ordered[-1]):
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if ordered[-1] < 100 * ordered[0] else (1,)))
        axes.xaxis.set_major_formatter(_PLAIN)
        axes.xaxis.set_minor_formatter(NullFormatter())
    elif all(number.is_integer() for number in numbers):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return axes, dict(zip(values, numbers, strict=True))


def _as_numbers(path: str, values: Sequence[str]) -> tuple[str, list[float] | None]:
    """The axis's label, and the values as numbers if they are numbers, image sizes or amounts of one corruption."""
    number = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"
    if all(re.fullmatch(number, value, re.IGNORECASE) for value in values):
        return words(path), list(map(float, values))
    if path.endswith(".size") and all(re.fullmatch(r"\d+x\d+", value) for value in values):
        areas = [float(np.prod(list(map(int, value.split("x"))))) for value in values]
        return ("pixels in an image", areas) if len(set(areas)) == len(areas) else (words(path), None)
    kinds = {value.partition(":")[0] for value in values if value != "none"}
    amounts = ["0" if value == "none" else value.partition(":")[2] for value in values]
    if path == "corrupt" and len(kinds) == 1 and all(re.fullmatch(number, amount) for amount in amounts):
        return f"amount of {kinds.pop()}", list(map(float, amounts))
    return words(path), None


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(COLUMN, 2.4), layout="constrained").add_subplot(xlabel=one_line(across), ylabel=up)
    axes.grid()
    return axes


def _method_number(comparison: Grid, name: str) -> int:
    return list(dict.fromkeys(row.name for row in comparison.plan.contenders)).index(name)


def _line(comparison: Grid, result: Measurement) -> dict[str, Any]:
    row = result.contender
    variant = [other for other in comparison.plan.contenders if other.name == row.name].index(row)
    return {"label": _label(row.name, _in_words(row.swept)), **line(_method_number(comparison, row.name), variant)}


def _in_words(swept: Mapping[str, str]) -> str:
    return ", ".join(f"{words(path)} {value}" for path, value in swept.items())


def _label(name: str, details: str) -> str:
    """A leading space keeps matplotlib from hiding a label that starts with an underscore."""
    return " " + textwrap.fill(one_line(f"{name} ({details})" if details else name), 52)


def _short(text: str) -> str:
    return one_line(text if len(text) <= 18 else f"{text[:17]}…")


def _finished(axes: Axes, title: str) -> Figure:
    """The legend goes below, and the figure grows to hold it, so that its width stays one column."""
    figure: Any = axes.figure
    handles, labels = axes.get_legend_handles_labels()
    columns = min(len(labels), max(1, min(3, 56 // (max(map(len, labels)) + 7))))
    rows = -(-sum(label.count("\n") + 1 for label in labels) // columns)
    axes.set_title(textwrap.fill(one_line(title), 54))
    figure.set_figheight(2.4 + 0.15 * rows)
    figure.legend(
        handles, labels, loc="outside lower center", ncols=columns, frameon=False, handlelength=3, columnspacing=1
    )
    return figure
