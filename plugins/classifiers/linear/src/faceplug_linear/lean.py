"""Ridge regression for many long vectors: in float32, a strip at a time, and without a copy of them."""

from collections.abc import Iterable

import numpy as np

from faceplug import Floats
from faceplug.maths import row_norms
from faceplug.parallel import map_chunks, products

_STRIP = 1024
_ROWS = 512
_ALL = slice(None)


def lean_ridge(
    vectors: Floats, targets: Floats, penalty: float, stretch: Floats | None = None
) -> tuple[Floats, Floats]:
    """The weights (targets x dimension) for the centred unit vectors, and the unit vectors' mean.

    With a `stretch`, the weights are for those vectors with each dimension multiplied by it.
    """
    norms = row_norms(vectors)
    scale = (1 / np.where(norms > 0, norms, 1)).astype(np.float32)
    mean = scale @ vectors / np.float32(len(vectors))
    row_strips, column_strips = ([slice(at, at + _STRIP) for at in range(0, side, _STRIP)] for side in vectors.shape)

    def centred(rows: slice, columns: slice) -> Floats:
        strip = vectors[rows, columns] * scale[rows, None] - mean[columns]
        return strip if stretch is None else np.multiply(strip, stretch[columns], out=strip)

    def times_vectors(left: Floats) -> Floats:
        return np.hstack([products(left.T, centred(_ALL, columns).T) for columns in column_strips])

    if len(vectors) > len(mean):
        strips = (centred(rows, _ALL).T for rows in row_strips)
        return _solve(strips, times_vectors(targets).T, penalty).T, mean
    return times_vectors(_solve((centred(_ALL, columns) for columns in column_strips), targets, penalty)), mean


def _solve(strips: Iterable[Floats], right: Floats, penalty: float) -> Floats:
    """(A A' + penalty I)^-1 right, where A is the strips side by side."""
    from scipy.linalg import cho_factor, cho_solve

    gram = np.zeros((len(right), len(right)), np.float32)
    gram.flat[:: len(gram) + 1] = penalty
    for strip in strips:
        _add_upper_products(gram, strip)
    return cho_solve(cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False), right, check_finite=False)


def _add_upper_products(gram: Floats, rows: Floats) -> None:
    def add(chunk: slice) -> None:
        gram[chunk, chunk.start :] += rows[chunk] @ rows[chunk.start :].T

    map_chunks(add, len(rows), _ROWS)
