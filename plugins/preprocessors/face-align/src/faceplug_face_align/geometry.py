"""Similarity maps, and the views of a photo that they give.

A point is the complex number x + iy, with pixel centres at whole numbers, as in OpenCV.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Points: TypeAlias = NDArray[np.complex128]

_COARSEST_STEP = 1.6  # pixels from one sample to the next: bilinear sampling would skip detail beyond this


class Similarity(NamedTuple):
    """Takes the point z of a view to `step * z + origin` in the photo. `step` holds both the scale and the turn."""

    step: complex
    origin: complex

    @classmethod
    def about(cls, centre: complex, step: complex, size: tuple[int, int]) -> "Similarity":
        """For a view of this width and height, whose middle shows `centre`."""
        return cls(step, centre - step * middle(size))

    @classmethod
    def fitting(cls, points: Points, template: Points) -> "Similarity":
        """For the view in which the photo's `points` lie closest to the `template`, by least squares."""
        spread = points - points.mean()
        step = np.vdot(spread, spread) / np.vdot(spread, template - template.mean())
        return cls(complex(step), complex(points.mean() - step * template.mean()))


def middle(size: tuple[int, int]) -> complex:
    return complex(size[0] - 1, size[1] - 1) / 2


class Pyramid:
    """A photo with its copies at a half, a quarter and so on, each made when it is first needed."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._copies = {1: image}

    def reduced(self, factor: int) -> Image.Image:
        """The copy that is smaller by this power of two."""
        if factor not in self._copies:
            nearest = max(known for known in self._copies if known < factor)
            self._copies[factor] = self._copies[nearest].reduce(factor // nearest)
        return self._copies[factor]

    def view(self, where: Similarity, size: tuple[int, int], extend: bool = False) -> Image.Image:
        """A view of this width and height. Past the photo it is black, unless the photo's edges `extend`."""
        factor = 2 ** max(0, math.ceil(math.log2(abs(where.step) / _COARSEST_STEP)))
        # Pillow counts from a pixel's corner, not its centre.
        step, origin = where.step / factor, (where.origin + (1 - where.step) * (0.5 + 0.5j)) / factor
        image = self.reduced(factor)
        if extend:
            image, corner = _surroundings(image, origin + step * np.array([0, size[0], 1j * size[1], complex(*size)]))
            origin -= corner
        matrix = (step.real, -step.imag, origin.real, step.imag, step.real, origin.imag)
        return image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)


def _surroundings(image: Image.Image, points: Points) -> tuple[Image.Image, complex]:
    """A rectangle round the points, with the image's edges repeated to fill it, and where its top left corner lies."""
    xs, ys = (np.arange(math.floor(part.min()) - 1, math.ceil(part.max()) + 1) for part in (points.real, points.imag))
    columns, rows = xs.clip(0, image.width - 1), ys.clip(0, image.height - 1)
    inside = np.asarray(image.crop((int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)))
    return Image.fromarray(inside[rows - rows[0]][:, columns - columns[0]]), complex(xs[0], ys[0])
