"""K-SVD's update of one atom after another."""

import numpy as np

from faceplug import Floats, Ints
from faceplug.kernels import kernel

_SETTLED = 1e-11  # the squared distance that a power step moves a unit atom


@kernel
def sweep(atoms: Floats, starts: Ints, users: Ints, weights: Floats, residuals: Floats, power_steps: int) -> None:
    """Update `atoms`, `weights` and `residuals` in place. The codes come column by column (CSC).

    An atom and its weights become the leading singular pair of E = residuals + weights x atom, over
    the signals that use it. E is never formed.
    """
    dimension = atoms.shape[1]
    old, new, pull = np.empty(dimension, np.float32), np.empty(dimension, np.float32), np.empty(dimension, np.float32)
    for atom in range(len(atoms)):
        own = range(starts[atom], starts[atom + 1])
        peak = np.float32(0)  # dividing by it keeps products of two weights inside float32's range
        for use in own:
            peak = max(peak, abs(weights[use]))
        if peak == 0:
            continue
        for at in range(dimension):
            old[at] = new[at] = atoms[atom, at]

        for step in range(power_steps):
            # pull = E' g, where g is the present weights at first and E new afterwards.
            overlap, along_old = _dot(old, new), np.float32(0)
            pull[:] = 0
            for use in own:
                residual = residuals[users[use]]
                g = (_dot(residual, new) + weights[use] * overlap if step else weights[use]) / peak
                along_old += g * weights[use]
                for at in range(dimension):
                    pull[at] += g * residual[at]
            for at in range(dimension):
                pull[at] = (pull[at] + along_old * old[at]) / peak
            norm, moved = np.sqrt(_dot(pull, pull)), 0.0
            if norm == 0:
                break
            for at in range(dimension):
                moved += (pull[at] / norm - new[at]) ** 2
                new[at] = pull[at] / norm
            if step and moved < _SETTLED:
                break

        overlap = _dot(old, new)
        for use in own:
            residual, before = residuals[users[use]], weights[use]
            weights[use] = after = _dot(residual, new) + before * overlap
            for at in range(dimension):
                residual[at] += before * old[at] - after * new[at]
        for at in range(dimension):
            atoms[atom, at] = new[at]


@kernel
def _dot(a: Floats, b: Floats) -> np.float32:
    product = np.float32(0)
    for at in range(len(a)):
        product += a[at] * b[at]
    return product
