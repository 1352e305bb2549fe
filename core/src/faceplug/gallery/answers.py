"""What a gallery says of probes."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from faceplug.data.geometry import Box
from faceplug.data.images import ImageSource, read_image
from faceplug.data.samples import Skipped
from faceplug.gallery.calibration import Calibration
from faceplug.support.arrays import Floats


@attrs.frozen
class Candidate:
    """An enrolled person, and a face's score for them. Higher is more alike."""

    person: str
    score: float


@attrs.frozen
class IdentifiedFace:
    """One face in a photo. A photo without a face has one answer, with no score and no box."""

    file: str
    person: str | None = None
    """None for an unknown face."""
    score: float | None = None
    """The best candidate's."""
    candidates: Sequence[Candidate] = ()
    """The best people, whether they pass the threshold or not."""
    box: Box | None = None
    """In the pixels of the upright photo."""


@attrs.frozen
class Identification:
    """The answers for some photos, in their order; within a photo, the largest face first."""

    results: Sequence[IdentifiedFace]
    skipped: Sequence[Skipped]
    passed_over: int
    threshold: float | None
    """The one that was applied."""
    calibration: Calibration
    outdated: bool
    """Whether the stored model no longer suits the installed plugins, so that it was fitted again for this answer."""
    photos: Sequence[tuple[ImageSource, Sequence[IdentifiedFace]]] = attrs.field(repr=False, eq=False)
    """Each readable photo with its share of `results`."""

    def annotated(self) -> Iterator[tuple[str, Image.Image]]:
        """Each photo's name, and the photo with its faces boxed and named."""
        for source, answers in self.photos:
            picture = read_image(source).convert("RGB")
            picture.info = {}
            pen, size = ImageDraw.Draw(picture), max(10, max(picture.size) // 40)
            for answer in answers:
                if box := answer.box:
                    colour, text = ("lime", answer.person) if answer.person else ("red", "unknown")
                    pen.rectangle((box.left, box.top, box.right - 1, box.bottom - 1), outline=colour, width=size // 8)
                    corner, font = (box.left + 2, max(0, box.top - 1.3 * size)), ImageFont.load_default(size)
                    pen.text(corner, text, colour, font, stroke_width=size // 10, stroke_fill="black")
            yield answers[0].file, picture


@attrs.frozen
class Verification:
    """Whether a photo shows the person claimed. It is true only if so."""

    file: str
    person: str
    accepted: bool
    score: float | None
    """For the person claimed; None if there is no face."""
    box: Box | None
    threshold: float | None
    calibration: Calibration
    outdated: bool

    def __bool__(self) -> bool:
        return self.accepted


def answer_for(
    file: str, box: Box, scores: Floats, people: Sequence[str], top: int, threshold: float | None
) -> IdentifiedFace:
    candidates = [Candidate(people[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")[:top]]
    best = candidates[0]
    known = threshold is not None and best.score > threshold
    return IdentifiedFace(file, best.person if known else None, best.score, candidates, box)
