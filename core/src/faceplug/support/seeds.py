"""One seed, split for each repeat and stage."""

import zlib

import numpy as np

from faceplug.support.errors import FaceplugError


def split_seed(seed: int, *uses: int | str) -> int:
    """An independent seed for one use of `seed`, such as `split_seed(seed, "feature")`."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise FaceplugError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    key = [zlib.crc32(str(use).encode()) for use in uses]
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0])


def fit_seed(seed: int, repeat: int = 0, fold: int = 0) -> int:
    """The seed for fitting a model. A `Recognizer` and a gallery take that of an experiment's first split."""
    return split_seed(seed, "fit", repeat, fold)
