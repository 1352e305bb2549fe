"""The protocol `pairs`: a list of pairs of images, in LFW's format or as a CSV file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import attrs
import numpy as np

import faceplug
from faceplug import Citation, FaceplugError, FaceSet, PairList, Sample, SampleTable, Split, option
from faceplug_folder.tables import read_rows, read_text

_FOLDS = 10
_COLUMNS = {
    "first": (
        "first",
        "left",
        "a",
        *(f"{word}{mark}" for word in ("path", "file", "image", "img") for mark in ("1", "_1", " 1", "_a", "_x")),
    ),
    "second": (
        "second",
        "right",
        "b",
        *(f"{word}{mark}" for word in ("path", "file", "image", "img") for mark in ("2", "_2", " 2", "_b", "_y")),
    ),
}
_SAME_COLUMNS = ("same", "issame", "is_same", "match", "label")
_TRUTHS = {
    **dict.fromkeys(("1", "true", "yes", "y", "same"), True),
    **dict.fromkeys(("0", "-1", "false", "no", "n", "different"), False),
}


class _Listed(NamedTuple):
    line: int
    first: str
    second: str
    same: bool | None
    fold: str | None


@attrs.frozen
class PairsProtocol(faceplug.Protocol):
    """Verification: does each listed pair of images show one person? Each fold is tested in turn."""

    name = "pairs"
    citations = (
        Citation(
            "Huang, G. B. and Ramesh, M. and Berg, T. and Learned-Miller, E.",
            2007,
            "Labeled Faces in the Wild: a database for studying face recognition in unconstrained environments",
            "University of Massachusetts, Amherst, Technical Report 07-49",
        ),
    )

    file: Path = option(Path("pairs.txt"), "The list: LFW's format, or a CSV file with the columns first and second.")

    def select(self, faces: FaceSet) -> FaceSet:
        return attrs.evolve(faces, samples=[faces.samples[at] for at in self._pairs(faces.samples).images])

    def splits(self, table: SampleTable, rng: np.random.Generator) -> Iterator[Split]:
        pairs = self._pairs(table.samples)
        for fold in np.unique(pairs.folds):
            training, test = pairs[pairs.folds != fold], pairs[pairs.folds == fold]
            yield Split(training.images, test.images, pairs=(training, test))

    def _pairs(self, samples: Sequence[Sample]) -> PairList:
        path = self.file.expanduser()
        listed, places = _read(path), _places(samples)

        def place(name: str, line: int) -> int:
            parts = PurePosixPath(faceplug.clean_name(name).replace("\\", "/")).parts
            tails = ["/".join(parts[start:]) for start in range(len(parts))]
            found = next((places[tail] for tail in tails if tail in places), [])
            if len(found) != 1:
                problem = (
                    "could be several of the data set's images"
                    if found
                    else "is not among the images that could be read"
                )
                raise FaceplugError(f"{path}, line {line}: {name} {problem}.")
            return found[0]

        first, second = np.array([(place(one.first, one.line), place(one.second, one.line)) for one in listed]).T
        people = np.array([sample.attributes.get("person") for sample in samples])
        same = np.array(
            [
                known if one.same is None else one.same
                for one, known in zip(listed, people[first] == people[second], strict=True)
            ]
        )
        folds = np.unique([one.fold or "" for one in listed], return_inverse=True)[1]
        if not folds.any():  # deal out each kind of pair in turn
            folds = np.where(same, same.cumsum(), (~same).cumsum()) % min(
                _FOLDS, max(2, min(same.sum(), (~same).sum()))
            )
        return PairList(first, second, same, folds)


def _places(samples: Sequence[Sample]) -> dict[str, list[int]]:
    """The samples by every tail of their paths, with or without the suffix."""
    places: dict[str, list[int]] = {}
    for at, sample in enumerate(samples):
        path = PurePosixPath(sample.name)
        for name in {
            "/".join(one.parts[start:]) for one in (path, path.with_suffix("")) for start in range(len(one.parts))
        }:
            places.setdefault(name, []).append(at)
    return places


def _read(path: Path) -> list[_Listed]:
    text = read_text(path)
    if rows := read_rows(path, text, _COLUMNS):
        return [_from_row(path, line, row) for line, row in rows]
    lines = [(at, cells) for at, line in enumerate(text.splitlines(), 1) if (cells := re.findall(r'[^\s,;|"]+', line))]
    # LFW starts with its number of folds and their size. Its CSV copies have a header of words instead.
    sizes = [int(cell) for cell in lines[0][1]] if lines and all(map(str.isdecimal, lines[0][1])) else []
    if lines and (sizes or not lines[0][1][-1].isdecimal()):
        del lines[0]
    if not lines:
        raise FaceplugError(f"{path} lists no pairs.")
    if len(sizes) == 2 and len(lines) != 2 * sizes[0] * sizes[1]:
        raise FaceplugError(f"{path} announces {2 * sizes[0] * sizes[1]} pairs, but has {len(lines)}.")
    listed = []
    for number, (line, cells) in enumerate(lines):
        names = [cells[0], cells[1], cells[0], cells[2]] if len(cells) == 3 else cells
        if len(names) != 4 or not (names[1].isdecimal() and names[3].isdecimal()):
            raise FaceplugError(
                f"{path}, line {line}, should be NAME N1 N2 or NAME1 N1 NAME2 N2, as in LFW. "
                "A CSV list needs a header with the columns first and second."
            )
        fold = f"{number // (2 * sizes[1]):06}" if len(sizes) == 2 else None
        listed.append(
            _Listed(line, f"{names[0]}_{int(names[1]):04}", f"{names[2]}_{int(names[3]):04}", len(cells) == 3, fold)
        )
    return listed


def _from_row(path: Path, line: int, row: dict[str, str]) -> _Listed:
    same = next((row[name].lower().removesuffix(".0") for name in _SAME_COLUMNS if name in row), None)
    if not {"first", "second"} <= row.keys() or (same is not None and same not in _TRUTHS):
        raise FaceplugError(f"{path}, line {line}, needs two images and, if it says whether they match, 1 or 0.")
    return _Listed(
        line, row["first"], row["second"], None if same is None else _TRUTHS[same], row.get("fold", "").zfill(6)
    )
