"""Features: images to one vector each."""

from abc import abstractmethod

import attrs

from faceplug.arrays import Floats, Images, Ints, State
from faceplug.components.base import Component
from faceplug.components.options import Size, option


def size_option(default: Size | None) -> Size | None:
    """A feature's `size` option, with a default of its own."""
    size: Size | None = option(default, "Images are brought to this size; none keeps their own.")
    return size


@attrs.frozen
class Feature(Component):
    """Describes each image by a vector. Subclasses implement `transform`, and `fit` if they learn."""

    kind = "feature"

    size: Size | None = size_option(None)

    @property
    def colour(self) -> bool:
        """Whether images arrive as RGB and not grey."""
        return False

    def fit(self, images: Images, labels: Ints, seed: int) -> State:
        """Learn from the training images and their class numbers."""
        return {}

    @abstractmethod
    def transform(self, state: State, images: Images) -> Floats:
        """Vectors as float32, images x dimension. An image's vector does not depend on the others."""

    def parts(self, state: State) -> tuple[int, ...]:
        """The lengths of a vector's consecutive blocks or regions, if it gives `Trait.PARTS`."""
        return ()
