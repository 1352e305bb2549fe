"""Which face is meant, in a photo that shows several: the one that recurs in the person's other photos."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from faceplug.gallery.contents import Entry
from faceplug.gallery.faces import frames_of
from faceplug.gallery.fitting import describe_crops
from faceplug.maths import unit_rows
from faceplug.pipeline.model import Extractor
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats

_OTHER_PHOTOS = 12  # of one person, against which a face is held
_SAMPLE = 128  # faces, from which a feature is fitted and the likeness of strangers is measured
_UNUSUAL = 3.5  # standard deviations above the mean cosine of two people's faces


class Choice(NamedTuple):
    """A photo's usable faces, as the entries that they would be."""

    faces: Sequence[Entry]
    first_is_subject: bool
    """Whether the photo alone shows that the first face is the one meant."""
    sole: bool = True
    """Whether there is no other face that might be meant."""


def choose_faces(
    photos: Sequence[Choice],
    enrolled: Sequence[Entry],
    crop_of: Callable[[Entry], bytes],
    pipeline: Pipeline,
    kept: Extractor | None,
) -> list[Entry | None]:
    """For each photo, the face of the person that it is filed under. None where that is unclear."""
    doubtful = {photo.faces[0].person for photo in photos if not photo.sole}
    albums: dict[str, list[Choice]] = {person: [] for person in doubtful}
    everyone = [*(Choice([entry], True) for entry in enrolled if entry.person in doubtful), *photos]
    for photo in sorted(everyone, key=lambda photo: not photo.sole):
        albums.get(photo.faces[0].person, []).append(photo)
    albums = {person: album[: _OTHER_PHOTOS + 1] for person, album in albums.items() if len(album) > 1}
    if not albums:
        return [photo.faces[0] if photo.first_is_subject else None for photo in photos]

    asked = [photo for photo in photos if not photo.sole and photo.faces[0].person in albums]
    needed = [entry for group in (asked, *albums.values()) for photo in group for entry in photo.faces]
    subjects = [*(photo.faces[0] for photo in photos), *enrolled]
    vectors, bar = _describe(needed, subjects[:: len(subjects) // _SAMPLE + 1], crop_of, pipeline, kept)

    def chosen(photo: Choice) -> Entry | None:
        others = [other for other in albums.get(photo.faces[0].person, ()) if other is not photo]
        if not photo.sole and vectors:
            counts = [
                sum(any(vectors[face] @ vectors[theirs] > bar for theirs in other.faces) for other in others)
                for face in photo.faces
            ]
            *_, second, most = sorted([0, *counts])
            if most > 0 and most >= 1.5 * second:
                return photo.faces[counts.index(most)]
        return photo.faces[0] if photo.first_is_subject else None

    return list(map(chosen, photos))


def _describe(
    needed: Sequence[Entry],
    sample: Sequence[Entry],
    crop_of: Callable[[Entry], bytes],
    pipeline: Pipeline,
    extractor: Extractor | None,
) -> tuple[Mapping[Entry, Floats], float]:
    """Unit vectors, and the cosine above which two show one person. There are none if that cannot be known."""
    bar, people = pipeline.feature.pair_threshold, np.unique([entry.person for entry in sample], return_inverse=True)[1]
    extractor = extractor or Extractor.without_fitting(pipeline)
    if bar is None or extractor is None:
        if people.max() < 2:
            return {}, 0
        extractor = extractor or Extractor.fit(pipeline, frames_of(list(map(crop_of, sample)), pipeline), people, 0)[0]
    entries = list(dict.fromkeys(needed if bar is not None else [*sample, *needed]))
    vectors = np.concatenate(list(describe_crops(extractor, entries, crop_of)))
    if bar is not None:
        return dict(zip(entries, unit_rows(vectors), strict=True)), bar
    vectors = unit_rows(vectors - vectors[: len(sample)].mean(axis=0))
    strangers = (vectors[: len(sample)] @ vectors[: len(sample)].T)[people[:, None] != people]
    return dict(zip(entries, vectors, strict=True)), float(strangers.mean() + _UNUSUAL * strangers.std())
