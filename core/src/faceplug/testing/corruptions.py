"""What a corruption must do."""

import numpy as np

from faceplug.components.corruption import Corruption
from faceplug.support.arrays import Images
from faceplug.testing import toys
from faceplug.testing.contract import Contract, require, require_array, require_repeatable, unchanged

contract = Contract()


def _damaged(corruption: Corruption, images: Images) -> Images:
    return corruption.apply(images, np.random.default_rng(3))


@contract
def images_keep_their_shape(corruption: Corruption) -> None:
    """Take grey and colour batches, even of one image or none, and return the same shape."""
    for batch in toys.batches():
        require_array(_damaged(corruption, batch), batch.shape, "images")


@contract
def copies_are_damaged(corruption: Corruption) -> None:
    """Return new images, with options whose defaults do some damage."""
    images = toys.images(2)[0]
    with unchanged(images):
        damaged = _damaged(corruption, images)
    require(not np.array_equal(damaged, images), "it changes nothing")


@contract
def the_seed_fixes_the_damage(corruption: Corruption) -> None:
    """Draw all randomness from rng."""
    require_repeatable(lambda: _damaged(corruption, toys.images(2)[0]), "images")
