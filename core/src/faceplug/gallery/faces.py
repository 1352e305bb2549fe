"""From photos to face crops, made in one way for enrolment and for probes."""

import io
import os
from collections.abc import Sequence

import attrs
from PIL import Image

from faceplug.arrays import Floats
from faceplug.components.preprocessor import Box, Cropper
from faceplug.data.faces import Sample, Skipped
from faceplug.data.frames import is_grey
from faceplug.data.images import ImageSource, read_image
from faceplug.errors import UnreadableImageError
from faceplug.parallel import map_chunks
from faceplug.pipeline import Pipeline

_ENOUGH = 720  # pixels on a photo's shorter side: a 12-megapixel JPEG is decoded at a quarter of its size
_CROP_SIDE = 128  # the longest side that is kept, unless the feature takes more


@attrs.frozen
class Face:
    box: Box
    """In the pixels of the upright photo at full size."""
    crop: bytes
    """A PNG."""
    photo_size: tuple[int, int]

    @property
    def is_whole(self) -> bool:
        return self.box == (0, 0, *self.photo_size)


def find_faces(samples: Sequence[Sample], pipeline: Pipeline, cropped: bool) -> list[list[Face] | Skipped]:
    """Each photo's faces, the largest first, or why it cannot be read. A `cropped` photo is taken whole."""
    finder = None if cropped else next(iter(pipeline.framing.croppers), None)
    side = max([_CROP_SIDE, *(pipeline.feature.size or ())])

    def faces(sample: Sample) -> list[Face] | Skipped:
        try:
            image = read_image(sample.image, _ENOUGH)
        except UnreadableImageError as error:
            return Skipped(sample.name, str(error))
        size = _full_size(sample.image, image)
        scale = (size[0] / image.width, size[1] / image.height) * 2
        return [
            Face(Box(*(round(edge * by) for edge, by in zip(box, scale, strict=True))), _png(crop, side), size)
            for box in (finder.locate(image) if finder else [Box(0, 0, *image.size)])
            if Cropper.is_picture(crop := image.crop(box))
        ]

    chunks = map_chunks(lambda chunk: [faces(sample) for sample in samples[chunk]], len(samples), 4, "Finding faces")
    return [found for chunk in chunks for found in chunk]


def frames_of(crops: Sequence[bytes], pipeline: Pipeline) -> list[Floats]:
    framing = attrs.evolve(pipeline.framing, croppers=())
    chunks = map_chunks(lambda chunk: [framing.frame(read_image(crop)) for crop in crops[chunk]], len(crops), 64)
    return [frame for chunk in chunks for frame in chunk]


def lacks_colour(crop: bytes, pipeline: Pipeline) -> bool:
    return pipeline.feature.colour and is_grey(frames_of([crop], pipeline)[0])


def _png(crop: Image.Image, side: int) -> bytes:
    crop.thumbnail((side, side), Image.Resampling.LANCZOS)
    crop.info = {}  # a photo's metadata is not kept
    crop.save(stream := io.BytesIO(), "PNG", compress_level=1)
    return stream.getvalue()


def _full_size(source: ImageSource, decoded: Image.Image) -> tuple[int, int]:
    """The upright photo's width and height. Only a large JPEG is decoded at less."""
    if min(decoded.size) < _ENOUGH:
        return decoded.size
    if callable(source):
        return _full_size(source(), decoded)
    if not isinstance(source, str | os.PathLike | bytes):
        return decoded.size
    try:
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=["JPEG"]) as header:
            width, height = sorted(header.size, reverse=decoded.width > decoded.height)
    except OSError:
        return decoded.size
    return width, height
