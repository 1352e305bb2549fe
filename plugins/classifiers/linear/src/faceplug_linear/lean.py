"""Ridge regression for many long vectors: in the dual, in float32, and without a copy of them."""

import numpy as np

from faceplug import Floats
from faceplug.maths import row_norms
from faceplug.parallel import map_chunks, products

_COLUMNS = 1024
_ROWS = 512


def lean_ridge(vectors: Floats, targets: Floats, penalty: float) -> tuple[Floats, Floats]:
    """The weights (targets x dimension) for the centred unit vectors, and the unit vectors' mean."""
    norms = row_norms(vectors)
    scale = (1 / np.where(norms > 0, norms, 1)).astype(np.float32)
    mean = scale @ vectors / np.float32(len(vectors))
    strips = [slice(start, start + _COLUMNS) for start in range(0, len(mean), _COLUMNS)]

    def centred(strip: slice) -> Floats:
        return vectors[:, strip] * scale[:, None] - mean[strip]

    def solve() -> Floats:  # a function, so that the Gram matrix is freed before the weights are made
        from scipy.linalg import cho_factor, cho_solve

        gram = np.zeros((len(vectors), len(vectors)), np.float32)
        gram.flat[:: len(gram) + 1] = penalty
        for strip in strips:
            _add_upper_products(gram, centred(strip))
        factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
        return cho_solve(factor, targets, check_finite=False)

    dual, weights = solve(), np.empty((targets.shape[1], len(mean)), np.float32)
    for strip in strips:
        weights[:, strip] = products(dual.T, centred(strip).T)
    return weights, mean


def _add_upper_products(gram: Floats, rows: Floats) -> None:
    def add(chunk: slice) -> None:
        gram[chunk, chunk.start :] += rows[chunk] @ rows[chunk.start :].T

    map_chunks(add, len(rows), _ROWS)
