"""A data set's own vectors as the feature."""

import math

import attrs

import faceplug
from faceplug import Floats, State

FACEPLUG_API = 1


@attrs.frozen
class Vectors(faceplug.Feature):
    """The data set's vectors, unchanged. If it has only pictures, their grey pixels, row by row."""

    name = "vectors"

    @property
    def takes_vectors(self) -> bool:
        return True

    @property
    def prefers_vectors(self) -> bool:
        return True

    def transform(self, state: State, images: Floats) -> Floats:
        return images.reshape(len(images), math.prod(images.shape[1:]))


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Vectors]
