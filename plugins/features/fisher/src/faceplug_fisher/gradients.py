"""Dense histograms of gradient directions, much like RootSIFT."""

from typing import NamedTuple

import numpy as np

from faceplug import Floats, Ints

DIRECTIONS = 8
_BLUR = 0.6  # pixels
_FLAT = 1e-3  # a patch with less gradient than this fades to zero


def direction_maps(image: Floats) -> Floats:
    """Directions x height x width: each gradient's length, shared between the two nearest directions."""
    from scipy.ndimage import gaussian_filter

    down, across = np.gradient(gaussian_filter(image, _BLUR, mode="nearest"))
    angles = np.arctan2(down, across) * (DIRECTIONS / 2 / np.pi)
    gaps = abs(angles - np.arange(-DIRECTIONS // 2, DIRECTIONS // 2, dtype=np.float32)[:, None, None])
    return np.sqrt(down**2 + across**2) * (1 - np.minimum(gaps, DIRECTIONS - gaps)).clip(0)


def mirrored(maps: Floats) -> Floats:
    """The direction maps of the mirror image."""
    return maps[(DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS, :, ::-1]


class Cells(NamedTuple):
    """The patches' cells along one side of an image. Neighbouring patches share cells, which are summed only once."""

    weights: Floats
    """Distinct cells x pixels: how much each pixel counts in each."""
    numbers: Ints
    """A patch's cells x patches: rows of `weights`."""

    @classmethod
    def about(cls, centres: Floats, pixels: int, side: float, count: int) -> "Cells":
        middles, numbers = np.unique(
            (np.arange(count)[:, None] - (count - 1) / 2) * side + centres, return_inverse=True
        )
        weights = (1 - abs(middles[:, None] - np.arange(pixels)) / side).clip(0)
        return cls(weights.astype(np.float32), numbers.reshape(count, -1))


def histograms(maps: Floats, down: Cells, across: Cells) -> Floats:
    """Patches x (directions x cells across x cells down): the roots of each patch's shares."""
    roots = np.sqrt(down.weights @ (maps @ across.weights.T))
    roots = roots.take(across.numbers, axis=2).swapaxes(1, 2).take(down.numbers, axis=2)
    roots = roots.reshape(DIRECTIONS * len(across.numbers) * len(down.numbers), -1)
    roots *= (np.einsum("ij,ij->j", roots, roots) + _FLAT) ** -0.5
    return roots.T
