"""Which photos an enrolment takes. It never guesses which face is meant."""

import collections
from collections.abc import Sequence, Set
from typing import NamedTuple, TypeAlias

from faceplug.data.faces import Face
from faceplug.data.samples import Sample, Skipped
from faceplug.gallery.contents import Photo
from faceplug.gallery.faces import as_png
from faceplug.gallery.inputs import person_name

Entry: TypeAlias = tuple[Photo, bytes]
"""A photo and its crop."""


class Admission(NamedTuple):
    new: list[Entry]
    again: list[Photo]
    skipped: list[Skipped]


def admit(samples: Sequence[Sample], found: Sequence[list[Face] | Skipped], present: Set[Entry]) -> Admission:
    outcome, single, seen = Admission([], [], []), [], set(present)
    for sample, faces in zip(samples, found, strict=True):
        if isinstance(faces, Skipped):
            outcome.skipped.append(faces)
        elif len(faces) != 1:
            outcome.skipped.append(Skipped(sample.name, f"several faces ({len(faces)})" if faces else "no face found"))
        else:
            single.append((Photo(person_name(sample.attributes["person"]), sample.name), faces[0]))
    # A finder may take a small photo whose face it misses for a crop. The person's other photos give that away.
    origins = collections.Counter((photo.person, face.origin) for photo, face in single)
    for photo, face in single:
        crop = as_png(face)
        if face.origin == "whole" and origins[photo.person, "detected"] >= origins[photo.person, "whole"]:
            outcome.skipped.append(Skipped(photo.file, "no face found that is framed as in the person's other photos"))
        elif (photo, crop) in seen:
            outcome.again.append(photo)
        else:
            outcome.new.append((photo, crop))
            seen.add((photo, crop))
    return outcome
