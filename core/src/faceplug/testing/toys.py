"""Small seeded inputs for the checks. Each has three classes, easy to tell apart."""

import numpy as np

from faceplug.data.geometry import Size, resize
from faceplug.maths import unit_rows
from faceplug.support.arrays import Floats, Images, Ints

CLASSES = 3
SIZE = Size(32, 28)
PARTS = (12, 12, 24)


def images(each: int, size: Size = SIZE, colour: bool = False, seed: int = 0) -> tuple[Images, Ints]:
    """Noisy copies of one smooth pattern for each class."""
    shape = (CLASSES, 9, 8, 3) if colour else (CLASSES, 9, 8)
    patterns = np.array([resize(small, size) for small in np.random.default_rng(99).random(shape, np.float32)])
    labels = np.arange(CLASSES * each) % CLASSES
    noise = np.random.default_rng(seed).random((len(labels), *patterns.shape[1:]), np.float32)
    return 0.05 + 0.85 * patterns[labels] + 0.05 * noise, labels


def batches() -> list[Images]:
    """Grey and colour batches of several images, of one and of none."""
    return [images(2, colour=colour)[0][:count] for colour in (False, True) for count in (6, 1, 0)]


def vectors(each: int, seed: int = 0) -> tuple[Floats, Ints]:
    """Positive unit vectors near one three-dimensional subspace for each class."""
    bases = np.random.default_rng(99).random((CLASSES, 3, sum(PARTS))) ** 4
    rng, labels = np.random.default_rng(seed), np.arange(CLASSES * each) % CLASSES
    mixed = np.einsum("ij,ijk->ik", rng.uniform(0.3, 1, (len(labels), 3)), bases[labels])
    return unit_rows((mixed + 0.08 * rng.random(mixed.shape)).astype(np.float32)), labels
