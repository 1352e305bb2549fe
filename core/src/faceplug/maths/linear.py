"""Linear algebra on rows. Whatever needs a Gram matrix takes that of the smaller side."""

import numpy as np

from faceplug.parallel import products, self_products
from faceplug.support.arrays import Floats
from faceplug.support.extras import needs_extra

_EXACT_SIDE = 4096  # beyond this, a few axes are found by a randomised SVD


def row_norms(rows: Floats) -> Floats:
    """Each row's Euclidean length, summed in float64 so that no float32 value overflows."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))


def unit_rows(rows: Floats) -> Floats:
    """The rows scaled to unit length; a zero row stays zero."""
    norms = row_norms(rows)
    return rows / np.where(norms > 0, norms, 1).astype(rows.dtype)[:, None]


def ridge(inputs: Floats, targets: Floats | None, penalty: float) -> Floats:
    """The W that minimises |targets - inputs W|^2 + penalty |W|^2, as float32.

    With None for the targets, the matrix that turns any targets into their W.
    """
    from scipy.linalg import solve

    def regularised(gram: Floats, right: Floats) -> Floats:
        gram.flat[:: len(gram) + 1] += penalty
        return solve(gram.T, right, assume_a="pos", overwrite_a=True, check_finite=False)

    inputs = inputs.astype(np.float64)
    if len(inputs) > inputs.shape[1]:
        weights = regularised(self_products(inputs.T), inputs.T if targets is None else products(inputs.T, targets.T))
    elif targets is None:
        weights = regularised(self_products(inputs), inputs).T
    else:
        weights = products(inputs.T, regularised(self_products(inputs), targets).T)
    return weights.astype(np.float32)


def principal_axes(rows: Floats, count: int | None = None) -> tuple[Floats, Floats]:
    """The leading singular values of `rows`, which are not centred here, and their unit axes as float32 rows.

    At most `count` come back, and none whose value is mere rounding.
    """
    side = min(rows.shape)
    if count and side > max(_EXACT_SIDE, 4 * count):
        with needs_extra("sklearn", f"A PCA of more than {_EXACT_SIDE} samples and dimensions"):
            from sklearn.utils.extmath import randomized_svd

        _, values, axes = randomized_svd(rows, count, n_oversamples=count // 4 + 10, random_state=0)
    else:
        wide, precise = len(rows) == side, rows.astype(np.float64)
        energies, vectors = np.linalg.eigh(self_products(precise if wide else precise.T))
        values, axes = np.sqrt(energies[::-1][:count].clip(0)), np.ascontiguousarray(vectors.T[::-1][:count])
        axes = unit_rows(products(axes, precise.T)) if wide else axes
    real = values > 1e-6 * values.max(initial=0)
    return values[real], axes[real].astype(np.float32)
