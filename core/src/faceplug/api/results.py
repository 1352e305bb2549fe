"""What `evaluate` and `compare` return: results that print briefly, and become tables, figures and reports."""

import html
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from faceplug.experiments.grid import Cells, Grid
from faceplug.experiments.planning import Plan
from faceplug.experiments.result import Measurement
from faceplug.reports import tables
from faceplug.reports.ownership import own_files
from faceplug.reports.scores import load_folder
from faceplug.support.errors import FaceplugError
from faceplug.support.extras import needs_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PRINTED_ROWS = 24


@attrs.frozen(eq=False, repr=False)
class Result(Measurement):
    """What one method measured on one data set: a cell of a table. `faceplug.evaluate` returns one.

    Start from `accuracy` and `interval`. `cmc`, `roc`, `open_set` and `confusion` say more, `no_face` names the photos
    in which no face was found, and `as_dict()` is what `faceplug run --json` prints.

    Attributes:
        contender: the table's row; its `title` names the method.
        task: the table's column; its `title` names the data set.
        trials: one for each split, with that split's scores.
    """

    def to_frame(self) -> Any:
        """A pandas table of one row, with the columns of `table.csv`."""
        return self._alone().to_frame()

    def plots(self) -> dict[str, "Figure"]:
        """Its matplotlib figures, by the names of their files in a results folder."""
        return self._alone().plots()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a results folder, as `faceplug run --out` does. `Comparison.load` reads it again."""
        self._alone().save(folder)

    def _repr_html_(self) -> str:
        return self._alone()._repr_html_()

    def _alone(self) -> "Comparison":
        plan = Plan([self.contender], [self.task], self.repeats, self.seed)
        return Comparison(plan, {(self.contender, self.task): self}, len(self.trials))


@attrs.frozen(eq=False, repr=False)
class Comparison(Grid):
    """Every method's result on every data set, as `faceplug.compare` returns it. It prints as the accuracy table.

    `results()` lists the `Result` of each cell, `failures()` the cells that have none, and `notes()` what a reader
    should know. `as_dict()` is what `faceplug compare --json` prints.
    """

    @classmethod
    def of(cls, grid: Grid) -> "Comparison":
        """The runner's grid, with all that this layer adds."""
        cells: Cells = {
            place: cell if isinstance(cell, str) else Result(**attrs.asdict(cell, recurse=False))
            for place, cell in grid.cells.items()
        }
        return cls(grid.plan, cells, grid.computed, grid.reused)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Comparison":
        """The results that `--out` or `save` wrote into a folder. It needs neither the images nor the plugins."""
        return cls.of(load_folder(Path(folder).expanduser()))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, scores, plots, BibTeX, record and HTML report into a folder, as `--out` does.

        They replace an earlier run's files. If any other file is in their way, nothing is written.
        """
        if any(result.stored for result in self.results()):
            raise FaceplugError("Results that were loaded lack the images for a report. Copy their folder instead.")
        check_results_folder(Path(folder))
        from faceplug.reports.folder import write_folder

        write_folder(self, Path(folder))

    def to_frame(self) -> Any:
        """A pandas table with a row for each cell, and the columns of `table.csv`."""
        with needs_extra("pandas", "to_frame"):
            import pandas
        header, *rows = tables.metric_rows(self)
        return pandas.DataFrame(rows, columns=header)

    def plots(self) -> dict[str, "Figure"]:
        """The matplotlib figures, by the names of their files in a results folder, such as `roc-orl-first-5`."""
        check_can_plot()
        from faceplug.reports.folder import figures

        return figures(self)

    def __repr__(self) -> str:
        table = tables.accuracy_table(self)
        rows = [
            table.header,
            *([title, *(cell.marked("TEXT *", "TEXT ~") for cell in cells)] for title, cells in table.rows),
        ]
        widths = [max(map(len, column)) for column in zip(*rows[:_PRINTED_ROWS], strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths))[:110].rstrip() for row in rows[:_PRINTED_ROWS]]
        if len(rows) > _PRINTED_ROWS or sum(widths) + 2 * len(widths) > 112:
            lines.append("... to_frame() has every cell.")
        return "\n".join([*lines, tables.legend(table, "*", "~")])

    def _repr_html_(self) -> str:
        table = tables.accuracy_table(self)
        lines = ["".join(f"<th>{html.escape(title)}</th>" for title in table.header)]
        for title, cells in table.rows:
            texts = [html.escape(title), *(cell.marked("<b>TEXT</b>", "TEXT †") for cell in cells)]
            lines.append("".join(f"<td>{text}</td>" for text in texts))
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        return f"<table>{body}</table><p>{html.escape(tables.legend(table, 'Bold', '†'))}</p>"


def check_can_plot() -> None:
    with needs_extra("plots", "A figure or a report"):
        import matplotlib  # noqa: F401


def check_results_folder(folder: Path) -> None:
    """Raise now whatever would keep `Comparison.save` from writing there."""
    check_can_plot()
    own_files(folder)
