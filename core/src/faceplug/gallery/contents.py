"""What a gallery holds, apart from its pictures and fitted arrays, and what it tells of itself."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs

from faceplug.data.source import natural_key
from faceplug.gallery.calibration import DEFAULT_RATE, Calibration, StrangerScores, calibrate


@attrs.frozen
class Photo:
    """An enrolled photo: the `person` that it shows, and the `file` that it came from."""

    person: str
    file: str


class Entry(NamedTuple):
    """A photo as the file lists it. No two of one person have the same `file`."""

    person: str
    file: str
    digest: str
    """Of the face's pixels."""
    place: int
    """Where its face is stored: a row of the file, or if negative, a place among the faces that wait to be written."""

    @property
    def photo(self) -> Photo:
        return Photo(self.person, self.file)


@attrs.frozen
class Summary:
    """Who is in a gallery, and how far to trust it.

    Attributes:
        people: each person's files, with the people in natural order.
        refit_advised: whether the feature was fitted on less than half of the present photos.
        notes: what a change did that its caller should know, such as dropping a damaged photo.
    """

    method: str
    people: dict[str, list[str]]
    calibration: Calibration
    refit_advised: bool
    notes: Sequence[str] = ()


@attrs.frozen
class Settings:
    """The gallery's JSON. Its fields are the file format: a change must still read what older versions wrote."""

    method: str
    pipeline: dict[str, Any]
    """Every part with every option, so that neither the method's name nor today's defaults are needed."""
    seed: int = 0
    strangers: StrangerScores = StrangerScores()
    calibrated_with: int = 0
    """How many photos the gallery had when `strangers` were measured."""
    unseen: int = 0
    """How many photos were added since the feature was fitted."""


def people_of(entries: Sequence[Entry]) -> list[str]:
    return sorted(dict.fromkeys(entry.person for entry in entries), key=natural_key)


def summarise(settings: Settings, entries: Sequence[Entry], notes: Sequence[str] = ()) -> Summary:
    people: dict[str, list[str]] = {name: [] for name in people_of(entries)}
    for entry in entries:
        people[entry.person].append(entry.file)
    calibration = calibrate(settings.strangers, DEFAULT_RATE, len(people))
    return Summary(settings.method, people, calibration, 2 * settings.unseen > len(entries), notes)


def named_apart(entries: Sequence[Entry], earlier: Sequence[Entry] = ()) -> list[Entry]:
    """The entries, with a number after each file name that the person has already, as in `1.png (2)`."""
    people = {entry.person for entry in entries}
    taken, renamed = {(entry.person, entry.file) for entry in earlier if entry.person in people}, []
    for entry in entries:
        file, number = entry.file, 1
        while (entry.person, file) in taken:
            number += 1
            file = f"{entry.file} ({number})"
        taken.add((entry.person, file))
        renamed.append(entry._replace(file=file))
    return renamed
