"""Damage done to probes, to measure robustness. It comes after the resize, which would average noise away."""

import functools
import math
import re

import attrs
import numpy as np

from faceplug.arrays import Floats, Images
from faceplug.components.options import Size
from faceplug.data.resizing import resize
from faceplug.errors import FaceplugError


@attrs.frozen
class Corruption:
    """`noise` replaces a share of the pixels by uniform noise; `block` covers that share with a square picture."""

    kind: str
    share: float

    @classmethod
    def parse(cls, text: str) -> "Corruption":
        match = re.fullmatch(r"(noise|block):(0|0?\.[0-9]+|1|1\.0+)", text)
        if not match:
            raise FaceplugError(
                f"The corruption {text!r} should be noise:SHARE or block:SHARE, with a share from 0 to 1."
            )
        return cls(match[1], float(match[2]))

    def apply(self, images: Images, seed: int) -> Images:
        damaged, rng = images.copy(), np.random.default_rng(seed)
        height, width = images.shape[1:3]
        area = round(self.share * height * width)
        for image in damaged:
            pixels = np.atleast_3d(image)
            if self.kind == "noise":
                rows, columns = np.divmod(rng.permutation(height * width)[:area], width)
                pixels[rows, columns] = rng.random((area, pixels.shape[2]))
            elif area:
                # A square too large for the image becomes the oblong of the same area.
                across = min(max(round(math.sqrt(area)), round(area / height)), width)
                down = min(max(round(math.sqrt(area)), round(area / width)), height)
                top, left = rng.integers((height - down + 1, width - across + 1))
                pixels[top : top + down, left : left + across] = _picture(Size(down, across))[..., None]
        return damaged


@functools.cache
def _picture(size: Size) -> Floats:
    """One fixed picture that is no face: noise with the 1/f spectrum of a natural scene."""
    frequencies = np.hypot(*np.meshgrid(np.fft.fftfreq(128), np.fft.fftfreq(128)))
    field = np.fft.ifft2(np.fft.fft2(np.random.default_rng(0).normal(size=(128, 128))) / frequencies.clip(1 / 128)).real
    return resize((0.5 + 0.2 * (field - field.mean()) / field.std()).clip(0, 1).astype(np.float32), size)
