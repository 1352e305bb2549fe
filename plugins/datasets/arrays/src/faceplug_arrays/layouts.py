"""Which of a file's arrays hold the samples, their labels and the split, by the names that the field uses."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import faceplug
from faceplug import FaceplugError
from faceplug_arrays.files import Arrays

PIXELS = ("fea", "x", "images", "faces", "data")
SAMPLES = (*PIXELS, "featuremat", "features", "feats", "dat", "descr")
LABELS = ("gnd", "label", "labels", "y", "target", "labelmat", "h", "ls")
INDICES = ("idx", "index", "indices", "ind", "mask")
_SIDES = {"": "", "train": "training|train|tr", "test": "testing|test|tt|te"}


def is_wanted(key: str) -> bool:
    return any(find({key: np.empty(0)}, (*SAMPLES, *LABELS, *INDICES), side) for side in _SIDES)


def find(arrays: Arrays, names: tuple[str, ...], side: str = "") -> str | None:
    """The array with one of these names, whatever its case and underscores, and with the side before or after."""
    for name in names:
        for key in arrays:
            if re.fullmatch(f"({_SIDES[side]}){name}|{name}({_SIDES[side]})", key.lower().replace("_", "")):
                return key
    return None


def require(arrays: Arrays, names: tuple[str, ...], path: Path, side: str = "") -> str:
    if key := find(arrays, names, side):
        return key
    what = " or ".join(f"{name}_{side}" if side else name for name in names[:6])
    raise FaceplugError(f"{path} has no array named {what}. It holds: {', '.join(arrays) or 'nothing'}.")


def label_names(labels: NDArray[Any], samples: NDArray[Any]) -> list[str]:
    """Labels as text, whether numbers, strings, MATLAB cells, or one-hot rows or columns."""
    if labels.ndim == 2 and min(labels.shape) > 1 and np.isin(labels, (0, 1)).all():
        ways = [rows for rows in (labels, labels.T) if len(rows) in samples.shape and (rows.sum(axis=1) == 1).all()]
        labels = ways[0].argmax(axis=1) + 1 if ways else labels
    if labels.size != max(labels.shape, default=1):
        raise FaceplugError(f"The labels must be one for each sample, or one-hot, not of the shape {labels.shape}.")
    values = [np.ravel(label).tolist() for label in labels.ravel()]
    if missing := [at for at, value in enumerate(values, start=1) if len(value) != 1 or value[0] != value[0]]:
        raise FaceplugError(f"Label {missing[0]} is missing or NaN.")
    texts = [value.decode(errors="replace") if isinstance(value, bytes) else str(value) for (value,) in values]
    return [
        faceplug.clean_name(text.removesuffix(".0") if labels.dtype.kind == "f" else text.strip()) for text in texts
    ]


def sides(arrays: Arrays, count: int, path: Path) -> list[str] | None:
    """Each sample's side, `train`, `test` or `unused`, by the index arrays. With one, the rest is the other side."""
    given = {side: arrays[key].ravel() for side in ("train", "test") if (key := find(arrays, INDICES, side))}
    if not given:
        return None
    if all(len(mask) == count and np.isin(mask, (0, 1)).all() for mask in given.values()):
        positions = {side: np.flatnonzero(mask) for side, mask in given.items()}
    else:
        every = np.concatenate(list(given.values()))
        if every.dtype.kind not in "iuf" or not len(every) or (every % 1 != 0).any():
            raise FaceplugError(f"The indices in {path} must be whole numbers.")
        # MATLAB counts from 1 and NumPy from 0, unless the numbers themselves show otherwise.
        start = 0 if every.min() == 0 else int(every.max() == count or path.suffix.lower() == ".mat")
        if every.min() < start or every.max() >= count + start:
            raise FaceplugError(
                f"The indices in {path} run from {every.min():g} to {every.max():g}, for {count} samples."
            )
        positions = {side: values.astype(int) - start for side, values in given.items()}
    if len(positions) == 2 and np.intersect1d(positions["train"], positions["test"]).size:
        raise FaceplugError(f"In {path}, some samples are listed both for training and for the test.")
    marks = np.full(count, next(iter({"train", "test"} - positions.keys()), "unused"), object)
    for side, own in positions.items():
        marks[own] = side
    return marks.tolist()
