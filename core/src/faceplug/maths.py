"""Maths that several plugins need."""

import numpy as np

from faceplug.arrays import Codes, Floats, Ints


def row_norms(rows: Floats) -> Floats:
    """Each row's Euclidean length, summed in float64 so that no float32 value overflows."""
    norms: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))
    return norms


def unit_rows(rows: Floats) -> Floats:
    """The rows scaled to unit length; a zero row stays zero."""
    norms = row_norms(rows)
    return rows / np.where(norms > 0, norms, 1).astype(rows.dtype)[:, None]


def class_minimum(values: Floats, labels: Ints) -> Floats:
    """For each row, the least value among the columns of each class. Every class has a column."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    return np.minimum.reduceat(values[:, order], starts, axis=1)


def distinct_directions(signals: Floats, count: int, rng: np.random.Generator) -> Floats:
    """`count` unit atoms to start from: different signals at random, then noise if those run out."""
    found: dict[bytes, Floats] = {}
    for batch in np.array_split(rng.permutation(len(signals)), -(-len(signals) // count)):
        found |= {atom.tobytes(): atom for atom in unit_rows(signals[batch]) if atom.any()}
        if len(found) >= count:
            break
    noise = rng.standard_normal((max(count - len(found), 0), signals.shape[1]), np.float32)
    return np.vstack([*list(found.values())[:count], unit_rows(noise)])


def reseed_unused(atoms: Floats, codes: Codes, residuals: Floats) -> None:
    """Point the atoms that no code uses at the largest residuals, in place and not yet normalised."""
    unused = np.flatnonzero(np.bincount(codes.indices, minlength=len(atoms)) == 0)
    if len(unused):
        misfit = row_norms(residuals)
        worst = np.argsort(-misfit, kind="stable")[: len(unused)]
        worst = worst[misfit[worst] > 0]
        atoms[unused[: len(worst)]] = residuals[worst]
