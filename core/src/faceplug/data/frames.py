"""Frames: faces at the size and in the colour mode that a feature takes, as float32 from 0 to 1."""

from collections.abc import Sequence
from typing import TypeAlias

import attrs
import numpy as np
from PIL import Image

from faceplug.data.faces import Finder, find_subject
from faceplug.data.geometry import Size, resize, resize_bands
from faceplug.data.images import DecodedPhoto
from faceplug.support.arrays import Floats, Images

MAX_OWN_SIDE = 512  # "their own size" must not mean twelve million dimensions

Frames: TypeAlias = Sequence[Floats | None]
"""A frame for each photo, or None where the photo shows no face. A sample that is a vector is its own frame."""


@attrs.frozen
class Framing:
    """How a photo becomes a frame. Nothing here is fitted, so it is done once, as photos are read."""

    size: Size | None
    colour: bool
    croppers: tuple[Finder, ...] = ()
    prefers_vectors: bool = False
    """Whether a sample that has both a picture and a vector gives the vector."""

    @property
    def detail(self) -> int:
        """The side length at which to decode a photo: more would add nothing to its frame."""
        enough = max(MAX_OWN_SIDE // 2, 4 * max(self.size)) if self.size else MAX_OWN_SIDE
        return max(3 * enough, self.croppers[0].detail) if self.croppers else enough

    def subject(self, photo: DecodedPhoto) -> Floats | None:
        """The frame of the face that the photo is of, or None if it shows none."""
        face = find_subject(photo, self.croppers)
        return self.frame(face.pixels) if face else None

    def frame(self, face: Image.Image) -> Floats:
        """A face's pixels at the frame's size and in its mode."""
        shrink = min(1, MAX_OWN_SIDE / max(face.size))
        size = self.size or Size(max(1, round(face.height * shrink)), max(1, round(face.width * shrink)))
        mode = "RGB" if self.colour else "L"
        face = face if face.mode == mode else face.convert(mode)
        if (face.height, face.width) == size:
            return np.asarray(face) / np.float32(255)
        bands = face.split() if self.colour else [face]
        return resize_bands([band.convert("F") for band in bands], size) / np.float32(255)


def present(frames: Frames) -> list[Floats]:
    """The frames of those photos that show a face."""
    return [frame for frame in frames if frame is not None]


def has_face(frames: Frames) -> np.ndarray:
    """For each photo, whether it shows a face."""
    return np.array([frame is not None for frame in frames], bool)


def stack(frames: Sequence[Floats], size: Size, colour: bool) -> Images:
    """Frames as one batch."""
    shape = (*size, 3) if colour else size
    images = np.empty((len(frames), *shape), np.float32)
    for index, frame in enumerate(frames):
        images[index] = resize(frame, size)
    return images


def typical_size(frames: Sequence[Floats]) -> Size:
    """The median height and width."""
    return Size(*map(int, np.median([frame.shape[:2] for frame in frames], axis=0)))


def is_grey(frame: Floats) -> bool:
    return frame.ndim == 2 or bool((frame == frame[..., :1]).all())
