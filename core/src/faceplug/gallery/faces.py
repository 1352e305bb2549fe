"""The faces that a gallery keeps and is asked about."""

import io
from collections.abc import Sequence

import attrs
from PIL import Image

from faceplug.data.faces import Face, find_faces
from faceplug.data.images import read_image, read_photo
from faceplug.data.quality import face_flaw
from faceplug.data.samples import Sample, Skipped
from faceplug.parallel import map_items
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats
from faceplug.support.errors import UnreadableImageError

_CROP_SIDE = 256  # the longest side that is stored, unless the feature takes more


def faces_in(samples: Sequence[Sample], pipeline: Pipeline, cropped: bool) -> list[list[Face] | Skipped]:
    """Each photo's faces, the subject first, or why it cannot be read. A `cropped` photo is taken whole."""
    side = max([_CROP_SIDE, *(pipeline.feature.size or ())])

    def faces(sample: Sample) -> list[Face] | Skipped:
        try:
            photo = read_photo(sample.image, pipeline.framing.detail)
        except UnreadableImageError as error:
            return Skipped(sample.name, str(error))
        found = find_faces(photo, () if cropped else pipeline.croppers)
        return [_shrunk(face, side) for face in found if not face_flaw(face.pixels, face.origin == "detected")]

    return map_items(faces, samples, 4, "Finding faces")


def frames_of(crops: Sequence[bytes], pipeline: Pipeline) -> list[Floats]:
    framing = pipeline.framing
    return map_items(lambda crop: framing.frame(read_image(crop)), crops, 64)


def as_png(face: Face) -> bytes:
    face.pixels.save(stream := io.BytesIO(), "PNG", compress_level=1)
    return stream.getvalue()


def _shrunk(face: Face, side: int) -> Face:
    pixels = face.pixels.copy()
    pixels.thumbnail((side, side), Image.Resampling.BOX)
    pixels.info = {}  # a photo's metadata is not kept
    return attrs.evolve(face, pixels=pixels)
