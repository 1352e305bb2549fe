"""What a gallery holds, apart from its crops and fitted arrays, and what it tells of itself."""

from collections.abc import Sequence
from typing import Any

import attrs

from faceplug.data.samples import Skipped
from faceplug.data.source import natural_key
from faceplug.gallery.calibration import DEFAULT_RATE, Calibration, StrangerScores, calibrate


@attrs.frozen
class Photo:
    """An enrolled photo: the `person` that it shows, and the `file` that it came from."""

    person: str
    file: str


@attrs.frozen
class Summary:
    """Who is in a gallery, and how far to trust it."""

    method: str
    people: dict[str, list[str]]
    """Each person's files, the people in natural order."""
    calibration: Calibration
    refit_advised: bool
    """Whether the feature was fitted on less than half of the present photos."""


@attrs.frozen
class Enrolment:
    """What one enrolment did."""

    added: Sequence[Photo]
    already_enrolled: Sequence[Photo]
    skipped: Sequence[Skipped]
    passed_over: int
    """How many files and empty folders were not photos."""
    duplicates: int
    """How many of the added faces have the same pixels as another in the gallery."""
    synthetic: bool
    gallery: Summary


@attrs.frozen
class Contents:
    """The gallery's JSON. Its fields are the file format: a change must still read what older versions wrote."""

    method: str
    pipeline: dict[str, Any]
    """Every part with every option, so that neither the method's name nor today's defaults are needed."""
    seed: int = 0
    photos: Sequence[Photo] = ()
    strangers: StrangerScores = StrangerScores()
    unseen: int = 0
    """How many photos were added since the feature was fitted."""

    def summary(self) -> Summary:
        people: dict[str, list[str]] = {}
        for photo in self.photos:
            people.setdefault(photo.person, []).append(photo.file)
        return Summary(
            self.method,
            {name: people[name] for name in sorted(people, key=natural_key)},
            calibrate(self.strangers, DEFAULT_RATE),
            2 * self.unseen > len(self.photos),
        )
