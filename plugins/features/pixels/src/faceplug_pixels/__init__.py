"""The image itself as its feature."""

import math

import attrs

import faceplug
from faceplug import Floats, Images, Size, State

FACEPLUG_API = 1


@attrs.frozen
class Pixels(faceplug.Feature):
    """The grey pixels, downsampled, row by row."""

    name = "pixels"

    size: Size | None = faceplug.size_option(Size(24, 21))

    def transform(self, state: State, images: Images) -> Floats:
        return images.reshape(len(images), math.prod(images.shape[1:]))

    def pictures(self, state: State, vectors: Floats, size: Size) -> Images:
        return vectors.reshape(-1, *size)


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Pixels]
