"""A CSV list of images, as a spreadsheet saves it."""

import os
import unicodedata
from pathlib import Path

import attrs

import faceplug
from faceplug import FaceplugError, FaceSet, Partition, Sample, Skipped, Source
from faceplug_folder.folder import SIDES
from faceplug_folder.tables import read_rows, read_text

_PATH_HEADERS = ("path", "file", "filename", "image")
_SPLIT_HEADERS = ("split", "set", "subset", "partition", "usage")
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
        return FaceSet(list(samples.values()), skipped, protocols=_own_split(list(samples.values())))


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    rows = read_rows(path, read_text(path), {"path": _PATH_HEADERS, "person": _LABEL_HEADERS})
    if rows is None:
        raise FaceplugError(f"{path} has no header row with the columns path and label.")
    return [
        (
            line,
            {
                name: cell if name == "path" else faceplug.clean_name(" ".join(cell.split()))
                for name, cell in row.items()
            },
        )
        for line, row in rows
    ]


def _own_split(samples: list[Sample]) -> dict[str, Partition]:
    """A column that says train or test."""
    for column in _SPLIT_HEADERS:
        values = sorted({sample.attributes[column] for sample in samples if column in sample.attributes})
        train, test = (tuple(one for one in values if SIDES.get(one.casefold()) == side) for side in ("train", "test"))
        if (train or test) and (strays := [one for one in values if one.casefold() not in SIDES]):
            raise FaceplugError(f"The column {column} should say train, test or validation, not {strays[0]!r}.")
        if train and test:
            return {"given": Partition(column, train, test)}
    return {}


def _locate(folder: Path, name: str) -> Path:
    """A list and a disk may spell accents differently: composed, or as letter and mark."""
    spellings = [folder / name, *(folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    return next(filter(os.path.exists, spellings), spellings[0])
