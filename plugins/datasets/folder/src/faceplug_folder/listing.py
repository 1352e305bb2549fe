"""A CSV list of images, as a spreadsheet saves it."""

import csv
import io
import os
import re
import unicodedata
from pathlib import Path

import attrs

import faceplug
from faceplug import FaceplugError, FaceSet, Sample, Skipped, Source

_PATH_HEADERS = ("path", "file", "filename", "image")
_LABEL_HEADERS = ("person", "label")


@attrs.frozen
class CsvList(faceplug.Dataset):
    """A CSV file with the columns path and label; further columns are attributes."""

    name = "csv"
    priority = 2

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return source.path.is_file() and source.path.suffix.lower() in (".csv", ".tsv", ".txt")

    def read(self, source: Source) -> FaceSet:
        samples: dict[Path, Sample] = {}
        skipped = []
        for line, row in _rows(source.path):
            name = row.pop("path", "").replace("\\", "/")
            if not name or not row:
                skipped.append(Skipped(name or f"{source.path.name}, line {line}", "the row lacks a path or a label"))
                continue
            sample = Sample(faceplug.clean_name(name), path := _locate(source.path.parent, name), row)
            first = samples.setdefault(path, sample)
            if first.attributes != row:
                raise FaceplugError(f"{source.path}, line {line}: {name} is listed again with another label.")
            if first is not sample:
                skipped.append(Skipped(name, f"listed again on line {line}"))
        return FaceSet(list(samples.values()), skipped)


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The filled cells of each row below the header, with its line number."""
    from charset_normalizer import from_bytes

    try:
        # Bytes that are valid UTF-8 are UTF-8, however well they also read as Windows-1252.
        readings = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
        text = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
        if text is None:
            raise FaceplugError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as CSV UTF-8.")
        for delimiter in ",;\t|":
            reader = csv.reader(
                io.StringIO(re.sub("[\0\x1a\u200b\ufeff]", "", str(text)), newline=""),
                delimiter=delimiter,
                skipinitialspace=True,
            )
            if header := next(filter(None, map(_as_header, reader)), None):
                rows = [(reader.line_num, cells) for cells in reader if _as_header(cells) != header]
                return [(line, row) for line, cells in rows if (row := _as_row(header, cells, f"{path}, line {line}"))]
    except (OSError, csv.Error) as error:
        raise FaceplugError(f"{path} cannot be read: {error}") from error
    raise FaceplugError(f"{path} has no header row with the columns path and label.")


def _as_header(cells: list[str]) -> list[str]:
    """The cells as attribute names, if they are the header."""
    names = [cell.strip().casefold() for cell in cells]
    for name, spellings in (("path", _PATH_HEADERS), ("person", _LABEL_HEADERS)):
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
    row = {name: cell.strip() for name, cell in zip(header, cells, strict=False) if name and cell.strip()}
    return {name: cell if name == "path" else faceplug.clean_name(" ".join(cell.split())) for name, cell in row.items()}


def _locate(folder: Path, name: str) -> Path:
    """A list and a disk may spell accents differently: composed, or as letter and mark."""
    spellings = [folder / name, *(folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    return next(filter(os.path.exists, spellings), spellings[0])
