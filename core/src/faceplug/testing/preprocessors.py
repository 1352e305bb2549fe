"""What a preprocessor must do."""

import functools

import numpy as np

from faceplug.components.preprocessor import Cropper, Preprocessor
from faceplug.data.images import read_image
from faceplug.support.arrays import Images
from faceplug.testing import toys
from faceplug.testing.contract import (
    Contract,
    require,
    require_array,
    require_repeatable,
    require_rows_independent,
    unchanged,
)

contract = Contract()


def _apply(preprocessor: Preprocessor, images: Images) -> Images:
    """A cropper may rightly find no face in these patterns, so it gets only those in which it does."""
    if not isinstance(preprocessor, Cropper):
        return preprocessor.apply(images)
    out = images.copy()
    for at, image in enumerate(images):
        if faces := preprocessor.find(read_image(image)):
            require(faces[0].pixels.width and faces[0].pixels.height, f"the box {faces[0].box} is empty")
            out[at] = preprocessor.apply(images[at : at + 1])[0]
    return out


@contract
def images_keep_their_shape(preprocessor: Preprocessor) -> None:
    """Take grey and colour batches, even of one image or none, and return the same shape."""
    for batch in toys.batches():
        require_array(_apply(preprocessor, batch), batch.shape, "images")


@contract
def inputs_are_left_alone(preprocessor: Preprocessor) -> None:
    """Return new images."""
    images = toys.images(2)[0]
    with unchanged(images):
        _apply(preprocessor, images)


@contract
def images_are_repeatable(preprocessor: Preprocessor) -> None:
    """Use no unseeded randomness."""
    require_repeatable(lambda: _apply(preprocessor, toys.images(2)[0]), "images")


@contract
def images_are_treated_independently(preprocessor: Preprocessor) -> None:
    """Take means and scales from each image alone: axis=(1, 2)."""
    images = toys.images(2)[0]
    require_rows_independent(
        functools.partial(_apply, preprocessor),
        images * np.linspace(0.3, 1, 6, dtype=np.float32)[:, None, None],
        "images",
    )


@contract
def blank_images_stay_finite(preprocessor: Preprocessor) -> None:
    """Guard each division by a contrast, and each logarithm of black."""
    images = toys.images(1)[0]
    images[0], images[1], images[2, 1:] = 0, 1, 0
    require_array(_apply(preprocessor, images), images.shape, "images")
