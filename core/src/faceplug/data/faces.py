"""The one road from a source to its faces, which experiments, `Recognizer` and galleries all take."""

from collections.abc import Sequence
from typing import ClassVar, Literal, Protocol

import attrs
import numpy as np
from PIL import Image

from faceplug.data.geometry import Box
from faceplug.data.images import DecodedPhoto
from faceplug.support.arrays import Floats


@attrs.frozen(eq=False)
class Face:
    """A face that was found in a photo.

    Attributes:
        pixels: the face as the cropper cut it out, in mode L or RGB.
        box: where it lies in the upright photo.
        landmarks: points x 2, the x and y of its eyes, nose and so on in that photo, if the cropper gives any.
        origin: `detected`, or `whole` if the photo is a crop already and was taken as it is.
    """

    pixels: Image.Image
    box: Box
    landmarks: Floats | None = None
    origin: Literal["detected", "whole"] = "detected"

    @classmethod
    def cut(cls, image: Image.Image, box: Box) -> "Face":
        """The face that lies in this box of the image."""
        box = Box(*box)
        if box == (0, 0, *image.size):
            return cls(image, box, origin="whole")
        return cls(image.crop(box), box)


class Finder(Protocol):
    """What this layer needs of a `faceplug.Cropper`."""

    detail: ClassVar[int]

    def find(self, image: Image.Image) -> list[Face]: ...

    def from_crop(self, image: Image.Image) -> Face: ...


def find_faces(photo: DecodedPhoto, croppers: Sequence[Finder], cropped: bool = False) -> list[Face]:
    """Every face in the photo, the subject first. Without a cropper, the photo is the face.

    If the photo is known to be `cropped` to a face, none is searched for. A further cropper cuts each face again.
    Boxes and landmarks refer to the photo at its full size.
    """
    image = photo.image
    if not croppers:
        faces = [Face.cut(image, Box(0, 0, *image.size))]
    else:
        faces = [croppers[0].from_crop(image)] if cropped else croppers[0].find(image)
    for cropper in croppers[1:]:
        faces = [attrs.evolve(face, pixels=inner.pixels) for face in faces for inner in cropper.find(face.pixels)[:1]]
    if photo.full_size == image.size:
        return faces
    return [_enlarged(face, np.divide(photo.full_size, image.size)) for face in faces]


def find_subject(photo: DecodedPhoto, croppers: Sequence[Finder]) -> Face | None:
    """The face that the photo is of, or None if it shows none."""
    faces = find_faces(photo, croppers)
    return faces[0] if faces else None


def _enlarged(face: Face, scale: Floats) -> Face:
    box = Box(*np.rint(face.box * np.tile(scale, 2)).astype(int).tolist())
    return attrs.evolve(face, box=box, landmarks=None if face.landmarks is None else face.landmarks * scale)
