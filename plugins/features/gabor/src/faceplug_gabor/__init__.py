"""Magnitudes of Gabor wavelets at the points of a grid."""

import math

import attrs
import numpy as np
from attrs.validators import ge
from numpy.typing import NDArray

import faceplug
from faceplug import Citation, Floats, Images, Size, State, option
from faceplug.maths import unit_rows
from faceplug.parallel import map_rows

FACEPLUG_API = 1


@attrs.frozen
class Gabor(faceplug.Feature):
    """Gabor magnitudes at several scales and angles, each filter's to zero mean and unit norm."""

    name = "gabor"
    citations = (
        Citation(
            "Liu, C. and Wechsler, H.",
            2002,
            "Gabor feature based classification using the enhanced Fisher linear discriminant model "
            "for face recognition",
            "IEEE Transactions on Image Processing",
        ),
    )

    size: Size | None = faceplug.size_option(Size(64, 64))
    scales: int = option(5, "Wavelengths, from 4 pixels up by factors of the root of 2.", ge(1))
    angles: int = option(8, "Orientations.", ge(1))
    step: int = option(8, "Pixels between the points at which magnitudes are taken.", ge(1))

    def transform(self, state: State, images: Images) -> Floats:
        def vectors(batch: Images) -> Floats:
            magnitudes = self.magnitudes(batch)
            each = magnitudes.reshape(-1, math.prod(magnitudes.shape[2:]))
            normalised = unit_rows(each - each.mean(axis=1, keepdims=True))
            return normalised.reshape(len(batch), math.prod(magnitudes.shape[1:]))

        return map_rows(vectors, images, 64, "Gabor filters")

    def magnitudes(self, images: Images) -> Floats:
        """Images x filters x rows x columns, up to a factor for each filter. Beyond its edge an image has its mean.

        A wavelet with a round envelope is separable, so two small matrix products give it at the
        grid's points alone.
        """
        count, height, width = images.shape
        centred = (images - images.mean(axis=(1, 2), keepdims=True)).astype(np.complex64).reshape(-1, width)
        responses = []
        for scale in range(self.scales):
            wavelength = 4 * 2 ** (scale / 2)
            for angle in np.arange(self.angles) * np.pi / self.angles:
                down, across = (
                    self._waves(height, wavelength, np.sin(angle)),
                    self._waves(width, wavelength, np.cos(angle)),
                )
                responses.append(abs(down @ (centred @ across.T).reshape(count, height, len(across))))
        return np.stack(responses, axis=1)

    def _waves(self, side: int, wavelength: float, direction: float) -> NDArray[np.complex64]:
        """One side's factor of the wavelet, centred on each grid point. The envelope is a wavelength wide."""
        points = np.arange((side - 1) % self.step // 2, side, self.step)
        offsets = (np.arange(side) - points[:, None]) / wavelength
        return (np.exp(2j * np.pi * direction * offsets - offsets**2 / 2) * (abs(offsets) < 5)).astype(np.complex64)


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Gabor]
