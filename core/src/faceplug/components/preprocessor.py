"""Preprocessors: images to images."""

from abc import abstractmethod

import attrs

from faceplug.arrays import Images
from faceplug.components.base import Component


@attrs.frozen
class Preprocessor(Component):
    """Changes images after they have the feature's size. Subclasses implement `apply`."""

    kind = "preprocessor"

    @abstractmethod
    def apply(self, images: Images) -> Images:
        """New images of the same shape, grey or colour, each made from its original alone."""
