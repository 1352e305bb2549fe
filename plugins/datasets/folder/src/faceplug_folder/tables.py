"""Text files and their rows, as a spreadsheet saves them."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from faceplug import FaceplugError

Columns = Mapping[str, Sequence[str]]
"""The columns that a header must have, each with the ways to spell it."""


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        readings = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    except OSError as error:
        raise FaceplugError(f"{path} cannot be read: {error.strerror}.") from error
    # Bytes that are valid UTF-8 are UTF-8, however well they also read as Windows-1252.
    text = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    if text is None:
        raise FaceplugError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as CSV UTF-8.")
    return re.sub("[\0\x1a\u200b\ufeff]", "", str(text))


def read_rows(path: Path, text: str, columns: Columns) -> list[tuple[int, dict[str, str]]] | None:
    """The filled cells of each row below the header, with its line number. None if there is no such header."""
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
            if header := next(filter(None, (_as_header(cells, columns) for cells in reader)), None):
                rows = [(reader.line_num, cells) for cells in reader if _as_header(cells, columns) != header]
                return [(line, row) for line, cells in rows if (row := _as_row(header, cells, f"{path}, line {line}"))]
    except csv.Error as error:
        raise FaceplugError(f"{path} cannot be read: {error}") from error
    return None


def _as_header(cells: list[str], columns: Columns) -> list[str]:
    """The cells as column names, if they are the header."""
    names = [cell.strip().casefold() for cell in cells]
    for name, spellings in columns.items():
        found = [spelling for spelling in spellings if spelling in names]
        if not found:
            return []
        names[names.index(found[0])] = name
    return names


def _as_row(header: list[str], cells: list[str], where: str) -> dict[str, str]:
    if any(cell.strip() for cell in cells[len(header) :]):
        raise FaceplugError(
            f"{where} has more cells than the header. Put quotes round a cell that holds the separator."
        )
    return {name: cell.strip() for name, cell in zip(header, cells, strict=False) if name and cell.strip()}
