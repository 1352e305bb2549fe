"""The standard corruptions."""

import functools
import math

import attrs
import numpy as np
from attrs.validators import ge, le

import faceplug
from faceplug import Floats, Images, Size, option

FACEPLUG_API = 1


@attrs.frozen
class Noise(faceplug.Corruption):
    """Replaces pixels, chosen at random, with uniform noise."""

    name = "noise"

    share: float = option(0.5, "The share of the pixels to replace.", ge(0), le(1))

    def apply(self, images: Images, rng: np.random.Generator) -> Images:
        damaged, (height, width) = images.copy(), images.shape[1:3]
        area = round(self.share * height * width)
        for pixels in map(np.atleast_3d, damaged):
            rows, columns = np.divmod(rng.permutation(height * width)[:area], width)
            pixels[rows, columns] = rng.random((area, pixels.shape[2]))
        return damaged


@attrs.frozen
class Block(faceplug.Corruption):
    """Covers a square, in a random place, with one fixed picture of a cloud."""

    name = "block"

    share: float = option(0.3, "The share of the image to cover.", ge(0), le(1))

    def apply(self, images: Images, rng: np.random.Generator) -> Images:
        damaged, (height, width) = images.copy(), images.shape[1:3]
        area = round(self.share * height * width)
        if not area:
            return damaged
        # A square too large for the image becomes the oblong of the same area.
        across = min(max(round(math.sqrt(area)), round(area / height)), width)
        down = min(max(round(math.sqrt(area)), round(area / width)), height)
        for pixels in map(np.atleast_3d, damaged):
            top, left = rng.integers((height - down + 1, width - across + 1))
            pixels[top : top + down, left : left + across] = _cloud(Size(down, across))[..., None]
        return damaged


@functools.cache
def _cloud(size: Size) -> Floats:
    """Noise with the 1/f spectrum of a natural scene."""
    frequencies = np.hypot(*np.meshgrid(np.fft.fftfreq(128), np.fft.fftfreq(128)))
    field = np.fft.ifft2(np.fft.fft2(np.random.default_rng(0).normal(size=(128, 128))) / frequencies.clip(1 / 128)).real
    cloud = 0.5 + 0.2 * (field - field.mean()) / field.std()
    return faceplug.resize(cloud.clip(0, 1).astype(np.float32), size)


@faceplug.hookimpl
def faceplug_corruptions() -> list[type[faceplug.Corruption]]:
    return [Noise, Block]
