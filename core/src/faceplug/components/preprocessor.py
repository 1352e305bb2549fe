"""Preprocessors: images to images."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import attrs
import numpy as np
from PIL import Image

from faceplug.arrays import Images
from faceplug.components.base import Component
from faceplug.components.options import Size
from faceplug.data.images import read_image
from faceplug.data.resizing import resize

_ROUGHEST = 1.4  # the mean squared step between neighbours, in variances: noise has 2, and faces up to 1.2


@attrs.frozen
class Preprocessor(Component):
    """Changes images after they have the feature's size. Subclasses implement `apply`."""

    kind = "preprocessor"

    @abstractmethod
    def apply(self, images: Images) -> Images:
        """New images of the same shape, grey or colour, each made from its original alone."""


class Box(NamedTuple):
    """A rectangle in pixels, as Pillow takes it."""

    left: int
    top: int
    right: int
    bottom: int


@attrs.frozen
class Cropper(Preprocessor):
    """Finds faces. A pipeline runs it first, on each image at full size. Subclasses implement `locate`."""

    default: ClassVar[bool] = False
    """Whether a new gallery finds faces with it, unless the method has a cropper of its own."""

    @abstractmethod
    def locate(self, image: Image.Image) -> list[Box]:
        """The faces in a grey or RGB image, the largest first."""

    @staticmethod
    def is_picture(image: Image.Image) -> bool:
        """Neither blank nor noise: it varies both down and across, and neighbouring pixels are alike."""
        small = image.convert("L").resize(np.minimum(image.size, 32).tolist(), Image.Resampling.BOX)
        pixels = np.asarray(small, float)
        steps = (np.mean(np.diff(pixels, axis=axis) ** 2) for axis in (0, 1))
        return min(pixels.shape) > 1 and all(0 < step < _ROUGHEST * pixels.var() for step in steps)

    def box(self, image: Image.Image) -> Box:
        """The largest face, or the whole image if none is found."""
        return next(iter(self.locate(image)), Box(0, 0, *image.size))

    def apply(self, images: Images) -> Images:
        out = np.empty_like(images)
        for at, image in enumerate(images):
            left, top, right, bottom = self.box(read_image(image.clip(0, 1)))
            out[at] = resize(image[top:bottom, left:right], Size(*image.shape[:2]))
        return out
