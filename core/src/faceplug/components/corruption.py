"""Corruptions: damage done to the test images, to measure how robust a method is."""

from abc import abstractmethod

import attrs
import numpy as np

from faceplug.components.base import Component
from faceplug.support.arrays import Images


@attrs.frozen
class Corruption(Component):
    """Damages test images. Subclasses implement `apply`.

    It comes after the resize, which would average noise away, and before the preprocessors. Users write a corruption
    as its name and then its options' values, in order and after colons: `noise:0.5`.
    """

    kind = "corruption"

    @abstractmethod
    def apply(self, images: Images, rng: np.random.Generator) -> Images:
        """Damaged copies of the images, grey or colour, in the same shape. Draw all randomness from `rng`."""
