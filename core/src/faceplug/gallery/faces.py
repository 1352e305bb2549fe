"""A gallery's faces: judged in one way for enrolment and for probes, and kept with some of the photo round them."""

import hashlib
import io
from collections.abc import Sequence
from typing import Literal, NamedTuple

import attrs
import numpy as np
from PIL import Image

from faceplug.components.preprocessor import Cropper
from faceplug.data.faces import Face, find_faces
from faceplug.data.frames import is_grey
from faceplug.data.geometry import Box
from faceplug.data.images import DecodedPhoto, read_image, read_photo
from faceplug.data.quality import NOT_A_FACE, SMALLEST_FACE, TOO_SMALL, face_flaw
from faceplug.data.samples import Sample, Skipped
from faceplug.parallel import map_items
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats
from faceplug.support.errors import UnreadableImageError

_CROP_SIDE = 256  # the longest side that is stored, unless the feature takes more
_CONTEXT_SIDE = 320
_MARGIN = 0.6  # of a face's longer side: how much of the photo is kept on each side of it


class Examined(NamedTuple):
    """A photo's faces, the subject first."""

    photo: DecodedPhoto
    faces: list[Face]
    flaws: list[str]
    """For each face, why it cannot be used, or nothing."""

    @property
    def has_clear_subject(self) -> bool:
        """Whether the first face is usable, and any others are plainly in the background or at the edge."""
        if not self.faces or self.flaws[0]:
            return False
        subject, (width, height) = self.faces[0].box, self.photo.full_size
        central = subject.left < width / 2 < subject.right and subject.top < height / 2 < subject.bottom

        def is_bystander(box: Box) -> bool:
            size, reach = box.side / subject.side, 0.1 * box.side
            at_edge = min(box.left, box.top, width - box.right, height - box.bottom) < reach
            return size < 0.6 or (central and (size < 0.9 or at_edge))

        return all(
            is_bystander(face.box) for face, flaw in zip(self.faces[1:], self.flaws[1:], strict=True) if not flaw
        )


def examine(sample: Sample, pipeline: Pipeline, cropped: bool) -> Examined | Skipped:
    """Find and judge a photo's faces. `cropped` says that the photo is a face, but not that it is a usable one."""
    try:
        photo = read_photo(sample.image, pipeline.framing.detail)
    except UnreadableImageError as error:
        return Skipped(sample.name, str(error))
    examined = Examined(photo, [], [])
    for face in find_faces(photo, pipeline.croppers, cropped):
        flaw = face_flaw(photo.image) if face.origin == "whole" else face_flaw(face.pixels, detected=True)
        if flaw != NOT_A_FACE:
            examined.faces.append(face)
            examined.flaws.append(TOO_SMALL if face.box.side < SMALLEST_FACE else flaw)
    if pipeline.feature.needs_colour and any(is_grey(pipeline.framing.frame(face.pixels)) for face in examined.faces):
        return Skipped(sample.name, f"grey, but the feature {pipeline.feature.name} needs colour")
    return examined


@attrs.frozen
class StoredFace:
    """A face as the file keeps it.

    Attributes:
        crop: a PNG of the face as the cropper cut it.
        context: the face with some of the photo round it, from which to cut it again. Empty if that is the crop.
        box: where the face lies in the context.
        landmarks: likewise, if the cropper gave any.
        origin: `detected`, `whole` if the photo was a crop, or `unknown` for a face of format 1, which kept no context.
    """

    crop: bytes
    context: bytes = b""
    box: Sequence[float] = ()
    landmarks: Sequence[Sequence[float]] = ()
    origin: Literal["detected", "whole", "unknown"] = "unknown"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.crop).hexdigest()[:16]


def to_store(face: Face, photo: DecodedPhoto, pipeline: Pipeline, cropped: bool) -> StoredFace:
    crop = _as_crop(face, pipeline)
    if face.pixels is photo.image:
        return StoredFace(crop, origin="whole")
    whole = cropped or face.origin == "whole"
    region = Box(0, 0, *photo.full_size) if whole else surroundings(face.box, photo, _MARGIN)
    context = cut_out(photo, region, _CONTEXT_SIDE)
    corner, scale = np.array(region[:2]), context.width / (region.right - region.left)
    box = ((np.reshape(face.box, (2, 2)) - corner) * scale).ravel().round(1).tolist()
    landmarks = [] if face.landmarks is None else ((face.landmarks - corner) * scale).round(1).tolist()
    return StoredFace(crop, encoded(context, "JPEG"), box, landmarks, "whole" if whole else "detected")


def cut_again(stored: StoredFace, pipeline: Pipeline) -> StoredFace | None:
    """The face as this pipeline's cropper frames it, or None if it does not find it."""
    picture = stored.context or stored.crop
    photo = read_photo(picture)
    faces = find_faces(photo, pipeline.croppers, cropped=stored.origin != "detected")
    if stored.origin == "detected":
        middle = np.reshape(stored.box, (2, 2)).mean(axis=0)
        faces = [face for face in faces if np.all((face.box[:2] < middle) & (middle < face.box[2:]))]
    if not faces:
        return None
    landmarks = [] if faces[0].landmarks is None else faces[0].landmarks.round(1).tolist()
    return StoredFace(_as_crop(faces[0], pipeline), picture, list(faces[0].box), landmarks, stored.origin)


def can_cut_again(stored: StoredFace, croppers: Sequence[Cropper]) -> bool:
    """A bare crop can be aligned, but not framed more widely."""
    return stored.origin != "unknown" or any(cropper.aligns for cropper in croppers)


def frames_of(crops: Sequence[bytes], pipeline: Pipeline) -> list[Floats]:
    framing = pipeline.framing
    return map_items(lambda crop: framing.frame(read_image(crop)), crops, 64)


def surroundings(box: Box, photo: DecodedPhoto, margin: float) -> Box:
    """The box with a margin, as a share of its longer side, so far as the photo reaches."""
    extra = round(margin * box.side)
    return Box(*np.clip(np.add(box, [-extra, -extra, extra, extra]), 0, photo.full_size * 2).tolist())


def cut_out(photo: DecodedPhoto, region: Box, side: int) -> Image.Image:
    """A region of the photo, given at its full size, with at most `side` pixels a side."""
    scale = photo.image.width / photo.full_size[0]
    return _shrunk(photo.image.crop(tuple(round(edge * scale) for edge in region)), side)  # type: ignore[arg-type]


def encoded(image: Image.Image, kind: Literal["PNG", "JPEG"]) -> bytes:
    image.save(stream := io.BytesIO(), kind, compress_level=1, quality=92)
    return stream.getvalue()


def _as_crop(face: Face, pipeline: Pipeline) -> bytes:
    return encoded(_shrunk(face.pixels, max([_CROP_SIDE, *(pipeline.feature.input_size or ())])), "PNG")


def _shrunk(image: Image.Image, side: int) -> Image.Image:
    scale = min(1, side / max(image.size))
    shrunk = image.resize(
        (max(1, round(image.width * scale)), max(1, round(image.height * scale))), Image.Resampling.BOX
    )
    shrunk.info = {}  # a photo's metadata is not kept
    return shrunk
