"""Preprocessors: images to images."""

from abc import abstractmethod
from typing import ClassVar

import attrs
import numpy as np
from PIL import Image

from faceplug.components.base import Component
from faceplug.data.faces import Face
from faceplug.data.frames import Framing
from faceplug.data.geometry import Box, Size
from faceplug.data.images import read_photo
from faceplug.support.arrays import Images
from faceplug.support.errors import FaceplugError


@attrs.frozen
class Preprocessor(Component):
    """Changes images after they have the feature's size. Subclasses implement `apply`."""

    kind = "preprocessor"

    @abstractmethod
    def apply(self, images: Images) -> Images:
        """New images of the same shape, grey or colour, each made from its original alone."""


@attrs.frozen
class Cropper(Preprocessor):
    """Finds faces. A pipeline runs it first, before the resize. Subclasses implement `locate`.

    One that has landmarks, or that turns the face upright, implements `find` as well.
    """

    default: ClassVar[bool] = False
    """Whether a new gallery finds faces with it, unless the method has a cropper of its own."""
    priority: ClassVar[int] = 0
    """Among defaults, a gallery takes the highest whose model files can be had."""
    aligns: ClassVar[bool] = False
    """Whether it frames a face by its landmarks, so that it makes no difference how the face was cropped before."""
    detail: ClassVar[int] = 0
    """A large JPEG is decoded with at least this many pixels a side, so that small faces stay sharp."""

    @abstractmethod
    def locate(self, image: Image.Image) -> list[Box]:
        """The faces in a grey or RGB image, with the subject, usually the largest, first.

        An image that is a crop already gives one box round all of it. An image without a face gives none.
        """

    def find(self, image: Image.Image) -> list[Face]:
        """The faces that `locate` finds, cut out."""
        return [Face.cut(image, box) for box in self.locate(image)]

    def from_crop(self, image: Image.Image) -> Face:
        """The face in an image that is known to be a crop of one. Unless the cropper aligns, that is all of it."""
        return Face.cut(image, Box(0, 0, *image.size))

    def apply(self, images: Images) -> Images:
        """Each image's subject, stretched to that image's size. An image without a face is an error."""
        framing, out = Framing(Size(*images.shape[1:3]), images.ndim == 4, (self,)), np.empty_like(images)
        for at, image in enumerate(images):
            frame = framing.subject(read_photo(image.clip(0, 1)))
            if frame is None:
                raise FaceplugError(
                    f"{self.name} finds no face in one of the images. Among the pipeline's own preprocessors it "
                    "would run before the resize, and count such an image as a miss."
                )
            out[at] = frame
        return out
