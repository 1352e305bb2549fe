"""The figure of a sparse code: the probe, its reconstruction and error, its coefficients, and each class's residual."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from faceplug.pipeline.explanation import Explanation
from faceplug.reports.escaping import one_line
from faceplug.reports.style import COLOURS, COLUMN

_NAMED = 4  # classes with a colour of their own; the rest are in two greys


def code_figure(why: Explanation, classes: Sequence[str], title: str, truth: int | None = None) -> Figure:
    """`truth` is the probe's own class, if that is known."""
    figure = Figure(figsize=(COLUMN, 4.1), layout="constrained")
    panels = figure.subplot_mosaic(
        [["probe", "reconstruction", "error"], ["code"] * 3, ["classes"] * 3], height_ratios=(1.1, 1, 0.8)
    )
    figure.suptitle(one_line(title), fontsize=8, wrap=True)
    reach = abs(why.error).max() or 1
    for name, limits in (("probe", None), ("reconstruction", None), ("error", (-reach, reach))):
        _show(panels[name], getattr(why, name), limits or (why.probe.min(), why.probe.max()), name)

    ranked = np.argsort(-why.scores, kind="stable").tolist()
    named = list(dict.fromkeys([ranked[0], *([] if truth is None else [truth]), *ranked]))[:_NAMED]
    colours = np.array(
        [COLOURS[named.index(at)] if at in named else ("#8a8a8a", "#bdbdbd")[at % 2] for at in range(len(classes))]
    )
    order = np.arange(len(why.code)) if why.atom_classes is None else np.argsort(why.atom_classes, kind="stable")
    used = np.flatnonzero(why.code[order])
    stems = COLOURS[0] if why.atom_classes is None else colours[why.atom_classes[order][used]].tolist()
    panels["code"].axhline(0, color="#bdbdbd", linewidth=0.5)
    panels["code"].vlines(used, 0, why.code[order][used], colors=stems, linewidth=1.2)
    across = "atom" if why.atom_classes is None else "atom, class by class"
    panels["code"].set(xlabel=across, ylabel="coefficient", xlim=(-1, len(why.code)))

    heights = np.nan_to_num(why.scores, neginf=0) if why.residuals is None else why.residuals
    panels["classes"].bar(np.arange(len(classes)), heights, color=colours)
    panels["classes"].set(
        xlabel="class",
        ylabel="score" if why.residuals is None else "residual",
        xticks=[],
        xlim=(-0.6, len(classes) - 0.4),
    )
    roles = {
        **({} if truth is None else {truth: " (true)"}),
        ranked[0]: " (chosen, true)" if truth == ranked[0] else " (chosen)",
    }
    keys = [Patch(color=colours[at], label=f" {one_line(classes[at])[:18]}{roles.get(at, '')}") for at in named]
    figure.legend(handles=keys, loc="outside lower center", ncols=2, frameon=False, handlelength=1, columnspacing=1)
    return figure


def _show(axes: Axes, values: np.ndarray, limits: tuple[float, float], title: str) -> None:
    low, high = limits
    if values.ndim == 1:
        axes.plot(values, color="#444444", linewidth=0.5)
        axes.set_ylim(low - 1e-9, high + 1e-9)
    else:
        axes.imshow(((values - low) / (high - low or 1)).clip(0, 1), cmap="gray", vmin=0, vmax=1, interpolation="none")
    axes.set_title(title)
    axes.set_axis_off()
