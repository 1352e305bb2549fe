"""Pursuit without a Gram matrix, for many small signals or very many atoms.

Each vector lane holds one signal, so the whole method, the search for the best atom included, runs
on `WIDTH` signals at once without a branch. Gram-Schmidt keeps a basis of each signal's chosen atoms.
"""

from typing import Any

import numpy as np

from faceplug import Dictionary, Floats, Ints
from faceplug.kernels import kernel
from faceplug.kernels.simd import WIDTH, aligned_zeros, if_greater, largest, load, root, splat, store
from faceplug.parallel import map_chunks
from faceplug_omp.choice import LEAST_CORRELATION, LEAST_NOVELTY, better, gain, length

_CHUNK_PRODUCTS = 2**27  # enough work to hide the cost of a call


def pursue(
    signals: Floats, dictionary: Dictionary, order_recursive: bool, tolerance: float, atoms: Ints, values: Floats
) -> None:
    """Fill `atoms` and `values`, both signals x steps."""
    steps, dimension = atoms.shape[1], dictionary.dimension

    def work(rows: slice) -> None:
        vectors = aligned_zeros(steps + 1, dimension, WIDTH)
        factor = aligned_zeros(steps + 1, steps + 1, WIDTH)
        tracked = aligned_zeros(len(dictionary) + 3 if order_recursive else 0, 2, WIDTH)
        _pursue(signals[rows], dictionary.atoms, tolerance, vectors, factor, tracked, atoms[rows], values[rows])

    tiles = max(1, _CHUNK_PRODUCTS // (WIDTH * dictionary.atoms.size * steps))
    map_chunks(work, len(signals), WIDTH * min(tiles, 256))


@kernel
def _pursue(
    signals: Floats,
    dictionary: Floats,
    tolerance: float,
    vectors: Floats,
    factor: Floats,
    tracked: Floats,
    atoms: Ints,
    values: Floats,
) -> None:
    """Code the signals, one tile of lanes after another.

    `vectors` holds the orthonormal basis and, last, the residual. `factor[i, j]` is basis vector i
    times atom j, with the diagonal inverted; its last column is basis vector i times the signal, and
    its last row holds the chosen atoms and the signal's length. `tracked` is empty for OMP.
    """
    dimension, last = signals.shape[1], atoms.shape[1]
    zero, one = splat(0), splat(1)
    for first in range(0, len(signals), WIDTH):
        count = min(WIDTH, len(signals) - first)
        for lane in range(WIDTH):
            signal = signals[first + min(lane, count - 1)]
            factor[last, last, lane] = norm = length(signal)
            scale = 1 / norm if norm else 0.0
            for at in range(dimension):
                vectors[last, at, lane] = signal[at] * scale

        going, taken = one, 0
        while taken < last and largest(going) > 0:
            step = taken
            if len(tracked):
                latest = step - 1 if step else last
                choice = _most_gain(dictionary, vectors, latest, load(factor, (latest, last, 0)), step == 0, tracked)
            else:
                choice = _most_correlated(dictionary, vectors, last)
            store(factor, (last, step, 0), choice)
            for lane in range(WIDTH):
                atom = np.int64(factor[last, step, lane])
                for at in range(dimension):
                    vectors[step, at, lane] = dictionary[atom, at]
            for earlier in range(step):
                overlap = _dot(vectors, earlier, step)
                store(factor, (earlier, step, 0), overlap)
                _combine(vectors, step, one, earlier, overlap)
            novelty, correlation = _dot(vectors, step, step), _dot(vectors, step, last)
            going = if_greater(novelty, splat(LEAST_NOVELTY), going, zero)
            going = if_greater(abs(correlation), splat(LEAST_CORRELATION), going, zero)
            inverse = if_greater(going, zero, one / root(novelty), zero)  # a finished lane adds zeros
            store(factor, (step, step, 0), inverse)
            store(factor, (step, last, 0), correlation * inverse)
            _combine(vectors, step, inverse, step, zero)
            _combine(vectors, last, one, step, correlation * inverse)
            going = if_greater(_dot(vectors, last, last), splat(tolerance * tolerance), going, zero)
            taken += 1

        for step in range(taken - 1, -1, -1):
            value = load(factor, (step, last, 0))
            for later in range(step + 1, taken):
                value -= load(factor, (step, later, 0)) * load(factor, (later, last, 0))
            store(factor, (step, last, 0), value * load(factor, (step, step, 0)))
        for lane in range(count):
            for step in range(taken):
                atoms[first + lane, step] = factor[last, step, lane]
                values[first + lane, step] = factor[step, last, lane] * factor[last, last, lane]


@kernel
def _dot(vectors: Floats, a: int, b: int) -> Any:
    product = splat(0)
    for at in range(vectors.shape[1]):
        product += load(vectors, (a, at, 0)) * load(vectors, (b, at, 0))
    return product


@kernel
def _combine(vectors: Floats, target: int, keep: Any, other: int, remove: Any) -> None:
    """target = keep x target - remove x other."""
    for at in range(vectors.shape[1]):
        store(vectors, (target, at, 0), keep * load(vectors, (target, at, 0)) - remove * load(vectors, (other, at, 0)))


@kernel
def _four_products(dictionary: Floats, atom: int, vectors: Floats, which: int) -> tuple[Any, Any, Any, Any]:
    """A vector times four atoms, so that each load serves four sums. The last atom fills a short group."""
    end = len(dictionary) - 1
    b, c, d = min(atom + 1, end), min(atom + 2, end), min(atom + 3, end)
    sum_a = sum_b = sum_c = sum_d = splat(0)
    for at in range(dictionary.shape[1]):
        vector = load(vectors, (which, at, 0))
        sum_a += vector * splat(dictionary[np.uint64(atom), at])
        sum_b += vector * splat(dictionary[np.uint64(b), at])
        sum_c += vector * splat(dictionary[np.uint64(c), at])
        sum_d += vector * splat(dictionary[np.uint64(d), at])
    return sum_a, sum_b, sum_c, sum_d


@kernel
def _most_correlated(dictionary: Floats, vectors: Floats, residual: int) -> Any:
    best = choice = splat(0)
    for atom in range(0, len(dictionary), 4):
        a, b, c, d = _four_products(dictionary, atom, vectors, residual)
        best, choice = better(best, choice, abs(a), splat(atom))
        best, choice = better(best, choice, abs(b), splat(atom + 1))
        best, choice = better(best, choice, abs(c), splat(atom + 2))
        best, choice = better(best, choice, abs(d), splat(atom + 3))
    return choice


@kernel
def _most_gain(dictionary: Floats, vectors: Floats, latest: int, weight: Any, fresh: bool, tracked: Floats) -> Any:
    """One pass over the atoms updates both their correlations and their novelties from the latest basis vector."""
    best = choice = splat(0)
    for atom in range(0, len(dictionary), 4):
        a, b, c, d = _four_products(dictionary, atom, vectors, latest)
        best, choice = better(best, choice, _update(tracked, atom, a, weight, fresh), splat(atom))
        best, choice = better(best, choice, _update(tracked, atom + 1, b, weight, fresh), splat(atom + 1))
        best, choice = better(best, choice, _update(tracked, atom + 2, c, weight, fresh), splat(atom + 2))
        best, choice = better(best, choice, _update(tracked, atom + 3, d, weight, fresh), splat(atom + 3))
    return choice


@kernel
def _update(tracked: Floats, atom: int, product: Any, weight: Any, fresh: bool) -> Any:
    """An atom's gain, given its product with the latest basis vector or, when `fresh`, with the signal."""
    correlation = product if fresh else load(tracked, (atom, 0, 0)) - weight * product
    novelty = splat(1) if fresh else load(tracked, (atom, 1, 0)) - product * product
    store(tracked, (atom, 0, 0), correlation)
    store(tracked, (atom, 1, 0), novelty)
    return gain(correlation, novelty)
