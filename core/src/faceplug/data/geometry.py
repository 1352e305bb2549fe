"""Sizes, boxes and resizing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from faceplug.support.arrays import Floats


class Size(NamedTuple):
    """Height and width in pixels, written `24x21`."""

    height: int
    width: int

    def __str__(self) -> str:
        return f"{self.height}x{self.width}"


class Box(NamedTuple):
    """A rectangle in pixels, as Pillow takes it: the right and bottom edges lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def side(self) -> int:
        """The longer of its width and height."""
        return max(self.right - self.left, self.bottom - self.top)


def resize(frame: Floats, size: Size) -> Floats:
    """One float32 image, grey or colour, at another size. Averages keep their fractions."""
    if frame.shape[:2] == size:
        return frame
    return resize_bands([Image.fromarray(band) for band in np.moveaxis(np.atleast_3d(frame), 2, 0)], size)


def resize_bands(bands: Sequence[Image.Image], size: Size) -> Floats:
    """Shrinking averages over boxes. Enlarging interpolates, as boxes would leave steps."""
    enlarges = bands[0].height < size.height and bands[0].width < size.width
    method = Image.Resampling.BILINEAR if enlarges else Image.Resampling.BOX
    planes = [np.asarray(band.resize((size.width, size.height), method)) for band in bands]
    return planes[0] if len(planes) == 1 else np.stack(planes, axis=-1)


def shrunk_grey(image: Image.Image, size: tuple[int, int], method: Image.Resampling) -> Floats:
    """The image's grey levels, from 0 to 255, at a width and height."""
    return np.asarray(image.convert("F").resize(size, method, reducing_gap=3))
