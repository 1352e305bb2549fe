"""What a gallery says of probes."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np
from PIL import Image

from faceplug.data.geometry import Box
from faceplug.data.images import ImageSource, read_image
from faceplug.data.quality import NOT_A_FACE
from faceplug.data.samples import Sample, Skipped
from faceplug.gallery.annotation import annotate, stand_ins
from faceplug.gallery.calibration import Calibration
from faceplug.gallery.faces import examine
from faceplug.gallery.fitting import NamedModel
from faceplug.parallel import map_items
from faceplug.support.arrays import Floats


@attrs.frozen
class Candidate:
    """An enrolled person, and a face's score for them. Higher is more alike."""

    person: str
    score: float


@attrs.frozen
class IdentifiedFace:
    """One face in a photo. A photo without a face has one of these too, with no score and no box.

    Attributes:
        person: who it is, or None if that is unknown.
        score: the best candidate's.
        candidates: the best people, whether they pass the threshold or not.
        box: where the face is, in the pixels of the upright photo.
        flaw: why it was not even considered for a name, such as blur. Empty for a usable face.
    """

    file: str
    person: str | None = None
    score: float | None = None
    candidates: Sequence[Candidate] = ()
    box: Box | None = None
    flaw: str = ""


@attrs.frozen
class Identification:
    """The answers for some photos.

    Attributes:
        results: one for each face, in the photos' order. Within a photo, the most prominent face comes first.
        skipped: the photos that could not be read.
        threshold: the one that was applied.
        outdated: whether the stored model no longer suits the installed plugins, and was fitted again for this answer.
        photos: each readable photo with its share of `results`.
    """

    results: Sequence[IdentifiedFace]
    skipped: Sequence[Skipped]
    passed_over: int
    threshold: float | None
    calibration: Calibration
    outdated: bool
    photos: Sequence[tuple[ImageSource | None, Sequence[IdentifiedFace]]] = attrs.field(repr=False, eq=False)

    def annotated(self) -> Iterator[tuple[str, Image.Image]]:
        """Each photo's name, and the photo with its faces boxed and named."""
        numbers = self.numbered_names()
        for source, faces in self.photos:
            labels = [(face.box, face.person and numbers.get(face.person, face.person)) for face in faces if face.box]
            yield faces[0].file, annotate(read_image(source), labels)

    def numbered_names(self) -> dict[str, str]:
        """The names whose letters no installed font has, each with the number that `annotated` draws for it."""
        return stand_ins(face.person for face in self.results if face.person)


@attrs.frozen
class Verification:
    """Whether a photo shows the person claimed. It is true only if so.

    Attributes:
        score: for the person claimed; None if there is no face.
        flaw: why the face could not be used, if so.
    """

    file: str
    person: str
    accepted: bool
    score: float | None
    box: Box | None
    flaw: str
    threshold: float | None
    calibration: Calibration
    outdated: bool

    def __bool__(self) -> bool:
        return self.accepted


def answer(
    samples: Sequence[Sample], named: NamedModel, bars: Calibration, top: int, cropped: bool
) -> list[list[IdentifiedFace] | Skipped]:
    """For each of a few photos, its faces, or why it cannot be read."""
    pipeline = named.model.pipeline

    def frames(sample: Sample) -> list[tuple[Box, str, Floats]] | Skipped:
        found = examine(sample, pipeline, cropped)
        if isinstance(found, Skipped):
            return found
        framing = pipeline.framing
        return [
            (face.box, flaw, framing.frame(face.pixels)) for face, flaw in zip(found.faces, found.flaws, strict=True)
        ]

    photos = map_items(frames, samples, 2)
    scores = named.model.decide(
        [frame for faces in photos if not isinstance(faces, Skipped) for *_, frame in faces]
    ).scores
    verdicts = zip(scores, bars.accepts(scores), strict=True)

    def identified(file: str, box: Box, flaw: str) -> IdentifiedFace:
        row, accepted = next(verdicts)
        candidates = [Candidate(named.people[at], float(row[at])) for at in _best(row, top)]
        person = candidates[0].person if accepted and not flaw else None
        return IdentifiedFace(file, person, candidates[0].score, candidates, box, flaw)

    answers: list[list[IdentifiedFace] | Skipped] = []
    for sample, faces in zip(samples, photos, strict=True):
        if isinstance(faces, Skipped):
            answers.append(faces)
        else:
            found = [identified(sample.name, box, flaw) for box, flaw, _ in faces]
            answers.append(found or [IdentifiedFace(sample.name, flaw=NOT_A_FACE)])
    return answers


def _best(scores: Floats, count: int) -> list[int]:
    """The positions of the highest scores, the earlier first in a tie, without sorting them all."""
    count = min(count, len(scores))
    high = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return high[np.argsort(-scores[high], kind="stable")][:count].tolist()
