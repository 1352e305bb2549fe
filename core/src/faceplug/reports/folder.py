"""Writes everything into one folder."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from faceplug.components.slots import outline
from faceplug.experiments.axes import Task
from faceplug.experiments.grid import TEST, Grid
from faceplug.experiments.result import Measurement
from faceplug.pipeline.explanation import Explanation
from faceplug.reports import latex, plots, record, tables
from faceplug.reports.codes import code_figure
from faceplug.reports.escaping import spreadsheet
from faceplug.reports.ownership import replace_results
from faceplug.reports.pictures import Thumbnails, data_uri, mosaic
from faceplug.reports.scores import dump_scores
from faceplug.reports.style import rendered, style
from faceplug.support.errors import FaceplugError
from faceplug.support.progress import track

_DETAILED_CELLS = 60  # cells with a confusion matrix and pictures: the best of each task, up to this many in all


def write_folder(comparison: Grid, folder: Path) -> None:
    if not comparison.results():
        raise FaceplugError("There is nothing to write: every cell failed.")
    table = tables.accuracy_table(comparison)
    files = {
        "record.toml": record.record(comparison),
        "table.csv": spreadsheet(tables.metric_rows(comparison)),
        "table.md": tables.as_markdown(table),
        "table.tex": latex.as_latex(comparison, table),
        "preview.tex": latex.preview(comparison),
        "seconds.csv": spreadsheet(tables.time_rows(comparison)),
        "predictions.csv": spreadsheet(tables.prediction_rows(comparison)),
        "results.json": json.dumps(comparison.as_dict(), indent=2),
        "references.bib": record.bibtex(comparison),
    }
    report = _Report(comparison)
    with style():
        files["report.html"] = report.html(table)
    texts = {name: text.encode() for name, text in files.items()}
    replace_results(folder, {**texts, "scores.npz": dump_scores(comparison), **report.plots})


def figures(comparison: Grid) -> dict[str, Figure]:
    """Every figure, by the name of its file."""
    names = _Names()
    with style():
        found = {names.free(f"sweep {name}"): plot for name, plot in plots.sweeps(comparison).items()}
        for task, detailed in _sections(comparison):
            found |= {names.free(title): plot for title, plot in _curves(comparison, task).items()}
            for result in detailed:
                found |= {names.free(title): plot for _, title, plot in _details(comparison, result)}
    return found


def _sections(comparison: Grid) -> list[tuple[Task, list[Measurement]]]:
    """Each task that has results, with those of them that are shown in detail."""
    tasks = [task for task in comparison.plan.tasks if comparison.results(task)]
    return [(task, _ranked(comparison, task)[: max(1, _DETAILED_CELLS // len(tasks))]) for task in tasks]


def _ranked(comparison: Grid, task: Task) -> list[Measurement]:
    return sorted(comparison.results(task), key=lambda result: -result.accuracy)


def _curves(comparison: Grid, task: Task) -> dict[str, Figure]:
    return {f"{name} {comparison.heading(task)}": plot for name, plot in plots.curves(comparison, task).items()}


def _details(comparison: Grid, result: Measurement) -> Iterator[tuple[str, str, Figure]]:
    """One cell's figures, each with its kind and its title."""
    trial, cell = result.trials[0], f"{comparison.heading(result.task)} {result.contender.title}"
    yield "confusion", f"confusion {cell}", plots.confusion(result)
    if objective := plots.objectives(comparison, result):
        yield "objective", f"objective {cell}", objective
    classes = [result.class_names[at] for at in trial.enrolled]
    for probe, fields in trial.explained.items():
        name = result.data.samples[trial.probes[int(probe)]].name
        yield "code", f"code {cell}", code_figure(Explanation(**fields), classes, name, int(trial.truth[int(probe)]))


class _Names(set[str]):
    def free(self, title: str) -> str:
        """A file's name for this title that is not taken yet."""
        slug = re.sub(r"[^a-z0-9]+", "-", title.lower())[:120].rstrip("-")
        slug = slug if "-" in slug.removeprefix("open-") else f"{slug}-plot"  # the rest of the title was not ASCII
        name = next(
            name for name in itertools.chain([slug], (f"{slug}-{n}" for n in itertools.count(2))) if name not in self
        )
        self.add(name)
        return name


class _Report:
    """One HTML file that needs no other. Each plot is also kept as a file."""

    def __init__(self, comparison: Grid) -> None:
        self.comparison, self.thumbnails = comparison, Thumbnails()
        self.plots: dict[str, bytes] = {}
        self._names = _Names()

    def html(self, table: tables.Table) -> str:
        comparison, sections = self.comparison, _sections(self.comparison)
        loader = jinja2.PackageLoader("faceplug.reports", "")
        pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        return pages.get_template("report.html.jinja").render(
            comparison=comparison,
            table=table,
            legend=tables.legend(table, "Bold", "†"),
            test=TEST,
            sweeps=[self._saved(plot, f"sweep {name}", "pdf") for name, plot in plots.sweeps(comparison).items()],
            sections=[self._section(*section) for section in track(sections, "Report", len(sections))],
            pipelines={
                f"{row.title} {choice}": list(outline(pipeline.spec))
                for row in comparison.plan.contenders
                for choice, pipeline in row.candidates.items()
            },
            citations=record.citations(comparison),
        )

    def _section(self, task: Task, detailed: list[Measurement]) -> dict[str, Any]:
        comparison = self.comparison
        return {
            "heading": comparison.heading(task),
            "first": detailed[0],
            "rows": [
                {"result": result, "p": comparison.against_best[result], **tables.figures(result)}
                | {name: result.figure(f"{name} seconds") for name in ("fit", "test")}
                for result in _ranked(comparison, task)
            ],
            "curves": [self._saved(plot, title, "pdf") for title, plot in _curves(comparison, task).items()],
            "details": list(map(self._detail, detailed)),
        }

    def _detail(self, result: Measurement) -> dict[str, Any]:
        shown: dict[str, list[str]] = {"confusion": [], "objective": [], "code": []}
        for kind, title, plot in _details(self.comparison, result):
            shown[kind].append(self._saved(plot, title, *(["pdf"] if kind == "objective" else [])))
        atoms = result.trials[0].atoms
        pictures = {
            "mistakes": list(self.thumbnails.mistakes(result)),
            "atoms": None if atoms is None else mosaic(atoms),
        }
        return {"result": result, **shown, **pictures}

    def _saved(self, plot: Figure, title: str, *more_kinds: str) -> str:
        """Keep as SVG and in any further formats, and return the SVG for the page."""
        name, contents = self._names.free(title), {kind: rendered(plot, kind) for kind in ("svg", *more_kinds)}
        self.plots |= {f"plots/{name}.{kind}": content for kind, content in contents.items()}
        return data_uri(contents["svg"], "svg+xml")
