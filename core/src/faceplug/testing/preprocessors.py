"""What a preprocessor must do."""

import numpy as np

from faceplug.components.preprocessor import Preprocessor
from faceplug.testing import toys
from faceplug.testing.contract import Contract, require_array, require_repeatable, require_rows_independent, unchanged

contract = Contract()


@contract
def images_keep_their_shape(preprocessor: Preprocessor) -> None:
    """Take grey and colour batches, even of one image or none, and return the same shape."""
    for colour in (False, True):
        images = toys.images(2, colour=colour)[0]
        for batch in (images, images[:1], images[:0]):
            require_array(preprocessor.apply(batch), batch.shape, "images")


@contract
def inputs_are_left_alone(preprocessor: Preprocessor) -> None:
    """Return new images."""
    images = toys.images(2)[0]
    with unchanged(images):
        preprocessor.apply(images)


@contract
def images_are_repeatable(preprocessor: Preprocessor) -> None:
    """Use no unseeded randomness."""
    require_repeatable(lambda: preprocessor.apply(toys.images(2)[0]), "images")


@contract
def images_are_treated_independently(preprocessor: Preprocessor) -> None:
    """Take means and scales from each image alone: axis=(1, 2)."""
    images = toys.images(2)[0]
    require_rows_independent(
        preprocessor.apply, images * np.linspace(0.3, 1, 6, dtype=np.float32)[:, None, None], "images"
    )


@contract
def blank_images_stay_finite(preprocessor: Preprocessor) -> None:
    """Guard each division by a contrast, and each logarithm of black."""
    images = toys.images(1)[0]
    images[0], images[1], images[2, 1:] = 0, 1, 0
    require_array(preprocessor.apply(images), images.shape, "images")
