"""How much each part of a vector should count."""

import numpy as np

from faceplug import Floats, Ints
from faceplug.maths import unit_rows
from faceplug.parallel import self_products

_ENOUGH = 400  # vectors, to measure a spread
_TOO_FEW = 3  # people: the spread among so few says nothing
_LEAST_SPREAD = 1e-3
_CONSTANT = 1e-9  # a part with less variance than this holds only rounding


def balance(vectors: Floats, labels: Ints, parts: tuple[int, ...], power: float, seed: int) -> Floats:
    """A factor for each dimension of the centred unit vectors, which gives them a variance of 1 in all.

    A part's share of that is its mean squared length over spread^power. The spread is the deviation of the cosines
    between different people, which is large where something that they share, such as the light, rules the part.
    """
    rows = np.random.default_rng(seed).permutation(len(vectors))[:_ENOUGH]
    lengths, strangers = parts or (vectors.shape[1],), labels[rows, None] != labels[rows]
    power *= max(0, 1 - _TOO_FEW / len(np.unique(labels[rows])))
    shares, variances = np.zeros(len(lengths)), np.ones(len(lengths))
    for at, part in enumerate(np.split(unit_rows(vectors[rows]), np.cumsum(lengths)[:-1], axis=1)):
        mean = part.mean(axis=0)
        gram = self_products(part - mean).astype(np.float64)
        if (variance := gram.diagonal().mean()) > _CONSTANT:
            spread = max(gram[strangers].std() / variance, _LEAST_SPREAD) if power else 1
            shares[at], variances[at] = (variance + mean @ mean) / spread**power, variance
    return np.repeat(np.sqrt(shares / (shares.sum() or 1) / variances), lengths).astype(np.float32)
