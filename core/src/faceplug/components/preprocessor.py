"""Preprocessors: images to images."""

from abc import abstractmethod
from typing import NamedTuple

import attrs
import numpy as np
from PIL import Image

from faceplug.arrays import Images
from faceplug.components.base import Component
from faceplug.components.options import Size
from faceplug.data.images import read_image
from faceplug.data.resizing import resize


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

    @abstractmethod
    def locate(self, image: Image.Image) -> list[Box]:
        """The faces in a grey or RGB image, the largest first."""

    def box(self, image: Image.Image) -> Box:
        """The largest face, or the whole image if none is found."""
        return next(iter(self.locate(image)), Box(0, 0, *image.size))

    def apply(self, images: Images) -> Images:
        out = np.empty_like(images)
        for at, image in enumerate(images):
            left, top, right, bottom = self.box(read_image(image.clip(0, 1)))
            out[at] = resize(image[top:bottom, left:right], Size(*image.shape[:2]))
        return out
