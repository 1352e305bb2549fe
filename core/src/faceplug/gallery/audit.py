"""What may be wrong in a gallery."""

from collections.abc import Sequence

import attrs
import numpy as np

from faceplug.data.frames import Framing
from faceplug.data.geometry import Size
from faceplug.data.images import read_image
from faceplug.gallery.contents import Contents, Photo
from faceplug.gallery.fitting import Fitting
from faceplug.maths import unit_rows
from faceplug.parallel import map_chunks
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.progress import track

ENOUGH_PHOTOS = 3
_FOLDS = 5
_SAME = 0.999  # the correlation of two thumbnails: a copy that was saved again reaches it, the next shot does not


@attrs.frozen
class Suspect:
    """A photo that, when left out, is taken for someone else."""

    photo: Photo
    resembles: str
    score: float


@attrs.frozen
class Audit:
    """What may be wrong in a gallery: duplicates, wrong labels, and people with too few photos."""

    duplicates: Sequence[Sequence[Photo]]
    """Groups of photos that show the same picture."""
    wrong_labels: Sequence[Suspect]
    """The most probable first."""
    too_few_photos: dict[str, int]


def audit(pipeline: Pipeline, contents: Contents, crops: Sequence[bytes]) -> Audit:
    people = contents.summary().people
    return Audit(
        [[contents.photos[at] for at in group] for group in _duplicates(crops)],
        _suspects(Fitting(pipeline, contents, crops), contents.photos) if len(people) > 1 else [],
        {name: len(files) for name, files in people.items() if len(files) < ENOUGH_PHOTOS},
    )


def _duplicates(crops: Sequence[bytes]) -> list[list[int]]:
    if not crops:
        return []
    framing = Framing(Size(24, 24), colour=False)
    thumbnails = np.array([framing.frame(read_image(crop)).ravel() for crop in crops])
    thumbnails = unit_rows(thumbnails - thumbnails.mean(axis=1, keepdims=True))
    firsts = map_chunks(lambda rows: (thumbnails[rows] @ thumbnails.T > _SAME).argmax(axis=1), len(crops), 256)
    groups: dict[int, list[int]] = {}
    for at, first in enumerate(np.concatenate(firsts).tolist()):
        if first != at:
            groups.setdefault(first, [first]).append(at)
    return list(groups.values())


def _suspects(fitting: Fitting, photos: Sequence[Photo]) -> list[Suspect]:
    """Leave out a fifth of each person's photos at a time. A person's only photo has nothing to be held against."""
    labels, suspects = fitting.labels, []
    folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
    for fold in track(range(_FOLDS), "Checking labels", _FOLDS):
        held = (folds == fold) & (np.bincount(labels)[labels] > 1)
        if held.any():
            suspects += [
                Suspect(photos[at], fitting.people[best], float(score))
                for at, best, score in zip(np.flatnonzero(held).tolist(), *fitting.best_without(held), strict=True)
                if best != labels[at]
            ]
    return sorted(suspects, key=lambda suspect: -suspect.score)
