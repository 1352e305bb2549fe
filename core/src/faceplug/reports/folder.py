"""Writes everything into one folder."""

import io
import itertools
import json
import re
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from faceplug.components.slots import outline
from faceplug.experiments.axes import Task
from faceplug.experiments.grid import Grid
from faceplug.experiments.result import Result
from faceplug.reports import plots, record, tables
from faceplug.reports.escaping import spreadsheet
from faceplug.reports.ownership import replace_results
from faceplug.reports.pictures import Thumbnails, data_uri, mosaic
from faceplug.support.errors import FaceplugError
from faceplug.support.progress import track

_DETAILED_CELLS = 60  # cells with a confusion matrix and pictures: the best of each task, up to this many in all
_PREVIEW = "\\documentclass{article}\n\\begin{document}\n\\input{table}\n\\end{document}\n"


def write_folder(comparison: Grid, folder: Path) -> None:
    if not comparison.results():
        raise FaceplugError("There is nothing to write: every cell failed.")
    table = tables.accuracy_table(comparison)
    files = {
        "record.toml": record.record(comparison),
        "table.csv": spreadsheet(tables.metric_rows(comparison)),
        "table.md": tables.as_markdown(table),
        "table.tex": tables.as_latex(table),
        "preview.tex": _PREVIEW,
        "seconds.csv": spreadsheet(tables.time_rows(comparison)),
        "predictions.csv": spreadsheet(tables.prediction_rows(comparison)),
        "results.json": json.dumps(comparison.as_dict(), indent=2),
        "references.bib": record.bibtex(comparison),
    }
    report = _Report(comparison)
    with plots.style():
        files["report.html"] = report.html(table)
    texts = {name: text.encode() for name, text in files.items()}
    replace_results(folder, {**texts, "scores.npz": _scores(comparison), **report.plots})


def _scores(comparison: Grid) -> bytes:
    """Arrays named CELL/SPLIT/PART, where CELL is a position among the results of results.json."""
    arrays: dict[str, Any] = {}
    for cell, result in enumerate(comparison.results()):
        arrays[f"{cell}/files"] = np.array([sample.name for sample in result.data.samples])
        for split, trial in enumerate(result.trials):
            classes = np.array(result.data.classes)[trial.enrolled]
            parts = {
                "scores": trial.decision.scores,
                "truth": trial.truth,
                "classes": classes,
                "train": trial.split.train,
                "test": trial.split.test,
            }
            arrays |= {f"{cell}/{split}/{part}": array for part, array in parts.items()}
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return stream.getvalue()


class _Report:
    """One HTML file that needs no other. Each plot is also saved as a file."""

    def __init__(self, comparison: Grid) -> None:
        self.comparison, self.thumbnails = comparison, Thumbnails()
        self.plots: dict[str, bytes] = {}
        self._names: set[str] = set()

    def html(self, table: tables.Table) -> str:
        comparison = self.comparison
        tasks = [task for task in comparison.plan.tasks if comparison.results(task)]
        loader = jinja2.PackageLoader("faceplug.reports", "")
        pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        return pages.get_template("report.html.jinja").render(
            comparison=comparison,
            table=table,
            legend=tables.legend(table, "Bold", "†"),
            sweeps=[self._saved(plot, f"sweep {name}", "pdf") for name, plot in plots.sweeps(comparison).items()],
            sections=[
                self._section(task, max(1, _DETAILED_CELLS // len(tasks)))
                for task in track(tasks, "Report", len(tasks))
            ],
            pipelines={
                f"{row.title} {choice}": list(outline(pipeline.spec))
                for row in comparison.plan.contenders
                for choice, pipeline in row.candidates.items()
            },
            citations=record.citations(comparison),
        )

    def _section(self, task: Task, detailed: int) -> dict[str, Any]:
        comparison, heading = self.comparison, self.comparison.heading(task)
        results = sorted(comparison.results(task), key=lambda result: -result.accuracy)
        return {
            "heading": heading,
            "first": results[0],
            "rows": [
                {"result": result, "p": comparison.against_best[result], **tables.figures(result)}
                | {name: result.figure(f"{name} seconds") for name in ("fit", "test")}
                for result in results
            ],
            "curves": [
                self._saved(plot, f"{name} {heading}", "pdf") for name, plot in plots.curves(comparison, task).items()
            ],
            "details": [self._details(result, heading) for result in results[:detailed]],
        }

    def _details(self, result: Result, heading: str) -> dict[str, Any]:
        atoms = result.trials[0].atoms
        return {
            "result": result,
            "confusion": self._saved(plots.confusion(result), f"confusion {heading} {result.contender.title}"),
            "mistakes": list(self.thumbnails.mistakes(result)),
            "atoms": None if atoms is None else mosaic(atoms),
        }

    def _saved(self, plot: Figure, title: str, *more_kinds: str) -> str:
        """Save as SVG and in any further formats, and return the SVG for the page."""
        slug = re.sub(r"[^a-z0-9]+", "-", title.lower())[:120].rstrip("-")
        slug = slug if "-" in slug.removeprefix("open-") else f"{slug}-plot"  # the rest of the title was not ASCII
        name = next(
            name
            for name in itertools.chain([slug], (f"{slug}-{n}" for n in itertools.count(2)))
            if name not in self._names
        )
        self._names.add(name)
        contents = {kind: plots.rendered(plot, kind) for kind in ("svg", *more_kinds)}
        self.plots |= {f"plots/{name}.{kind}": content for kind, content in contents.items()}
        return data_uri(contents["svg"], "svg+xml")
