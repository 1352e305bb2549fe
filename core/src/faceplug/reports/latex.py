"""The accuracy table as LaTeX that fits the page, and needs no package unless booktabs is asked for."""

import textwrap
from collections.abc import Iterator

from faceplug.experiments.grid import Grid
from faceplug.reports import escaping
from faceplug.reports.tables import Cell, Table, legend

_LINE = 74  # characters of small type that fit across the article class's page
_GAP = 3  # between two columns
_HEADING = 13


def as_latex(comparison: Grid, table: Table) -> str:
    """A `table` environment. Columns that do not fit side by side go on in further blocks below."""
    options, rows = comparison.plan.latex, comparison.plan.contenders
    top, middle, bottom = (r"\toprule", r"\midrule", r"\bottomrule") if options.booktabs else [r"\hline"] * 3
    names = [
        _stacked(row.title, 34, "l") if not row.latex else row.latex + escaping.latex(row.title.removeprefix(row.name))
        for row in rows
    ]
    blocks = list(_blocks(table))
    lines = [r"\begin{table}", r"  \centering", r"  \caption{" + legend(table, "Bold", r"$\dagger$") + "}"]
    lines += [rf"  \label{{{options.label}}}", r"  \footnotesize" if len(blocks) > 1 else r"  \small"]
    for columns in blocks:
        header = [table.header[0], *(_stacked(table.header[1 + at], _HEADING, "r") for at in columns)]
        body = [
            [name, *(_cell(cells[at]) for at in columns)] for name, (_, cells) in zip(names, table.rows, strict=True)
        ]
        lines += [
            r"  \par\medskip",
            r"  \begin{tabular}{l" + "r" * len(columns) + "}",
            f"    {top}",
            _row(header),
            f"    {middle}",
        ]
        lines += [*map(_row, body), f"    {bottom}", r"  \end{tabular}"]
    return "\n".join([*lines, r"\end{table}", ""])


def preview(comparison: Grid) -> str:
    packages = "\\usepackage{booktabs}\n" if comparison.plan.latex.booktabs else ""
    return f"\\documentclass{{article}}\n{packages}\\begin{{document}}\n\\input{{table}}\n\\end{{document}}\n"


def _blocks(table: Table) -> Iterator[list[int]]:
    """The columns, in as few blocks of equal size as fit."""
    count, room = len(table.header) - 1, _LINE - max(_width(title, 34) for title, _ in table.rows)
    widest = max(
        *(_width(title, _HEADING) for title in table.header[1:]),
        *(len(cell.text) for _, cells in table.rows for cell in cells),
    )
    blocks = -(-count // max(1, room // (widest + _GAP)))
    size = -(-count // blocks)
    return (list(range(start, min(start + size, count))) for start in range(0, count, size))


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width) or [""]


def _width(text: str, width: int) -> int:
    return max(map(len, _wrapped(text, width)))


def _stacked(text: str, width: int, side: str) -> str:
    parts = [escaping.latex(part) for part in _wrapped(text, width)]
    return (
        parts[0]
        if len(parts) == 1
        else rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}" + r"\\".join(parts) + r"\end{tabular}"
    )


def _cell(cell: Cell) -> str:
    return cell.marked(r"\textbf{TEXT}", r"TEXT\rlap{$^\dagger$}").replace(" ± ", r"\,$\pm$\,")


def _row(cells: list[str]) -> str:
    return "    " + " & ".join(cells) + r" \\"
