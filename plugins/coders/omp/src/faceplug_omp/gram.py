"""Pursuit on the Gram matrix, for large signals: after one matrix product the dimension costs nothing.

Each vector lane holds one atom. For each chosen atom the kernel keeps every atom's product with its
orthonormalised form, and from these it updates all correlations in place.
"""

import numpy as np

from faceplug import Dictionary, Floats, Ints
from faceplug.kernels import kernel
from faceplug.kernels.simd import WIDTH, aligned_zeros, if_greater, lane_numbers, largest, load, padded, splat, store
from faceplug.parallel import map_chunks
from faceplug_omp.choice import LEAST_CORRELATION, LEAST_NOVELTY, better, gain, length

_CHUNK = 128


def pays(dictionary: Dictionary, steps: int) -> bool:
    """Whether this route is the faster. It does not look at the signals, so neither do the codes."""
    return dictionary.gram_fits and steps > 1 and dictionary.dimension > 32 + steps


def pursue(
    signals: Floats, dictionary: Dictionary, order_recursive: bool, tolerance: float, atoms: Ints, values: Floats
) -> None:
    """Fill `atoms` and `values`, both signals x steps."""
    gram, steps = dictionary.gram, atoms.shape[1]

    def work(rows: slice) -> None:
        correlations = signals[rows] @ dictionary.atoms.T
        table = aligned_zeros(steps + 2, padded(len(dictionary)))
        _pursue(signals[rows], correlations, gram, order_recursive, tolerance, table, atoms[rows], values[rows])

    map_chunks(work, len(signals), _CHUNK)
    atoms[:] = dictionary.first_copies[atoms]


@kernel
def _pursue(
    signals: Floats,
    correlations: Floats,
    gram: Floats,
    order_recursive: bool,
    tolerance: float,
    table: Floats,
    atoms: Ints,
    values: Floats,
) -> None:
    """`table` has a row of products for each step, then the correlations, then the novelties."""
    steps = atoms.shape[1]
    correlation_row, novelty_row = steps, steps + 1
    for signal in range(len(signals)):
        norm = length(signals[signal])
        if norm == 0:
            continue
        chosen, weights = atoms[signal], values[signal]
        for atom in range(len(gram)):
            table[correlation_row, atom] = correlations[signal, atom] / np.float32(norm)
            table[novelty_row, atom] = 1

        energy, taken = 1.0, 0
        while taken < steps and (tolerance == 0 or energy > tolerance * tolerance):
            atom = _best_atom(table, correlation_row, novelty_row, order_recursive)
            correlation, novelty = table[correlation_row, atom], table[novelty_row, atom]
            if novelty <= LEAST_NOVELTY or abs(correlation) <= LEAST_CORRELATION:
                break
            inverse = np.float32(1) / np.sqrt(novelty)
            chosen[taken], weights[taken] = atom, correlation * inverse
            energy -= weights[taken] ** 2
            if taken + 1 < steps:
                for other in range(len(gram)):
                    table[taken, other] = gram[atom, other]
                for at in range(0, table.shape[1], WIDTH):
                    product = load(table, (taken, at))
                    for earlier in range(taken):
                        product -= splat(table[earlier, atom]) * load(table, (earlier, at))
                    product *= splat(inverse)
                    store(table, (taken, at), product)
                    store(
                        table,
                        (correlation_row, at),
                        load(table, (correlation_row, at)) - splat(weights[taken]) * product,
                    )
                    store(table, (novelty_row, at), load(table, (novelty_row, at)) - product * product)
            table[taken, atom] = novelty * inverse
            table[correlation_row, atom] = table[novelty_row, atom] = 0
            taken += 1

        for step in range(taken - 1, -1, -1):
            for later in range(step + 1, taken):
                weights[step] -= table[step, chosen[later]] * weights[later]
            weights[step] /= table[step, chosen[step]]
        for step in range(taken):
            weights[step] *= norm


@kernel
def _best_atom(table: Floats, correlation_row: int, novelty_row: int, order_recursive: bool) -> int:
    best = choice = splat(0)
    for at in range(0, table.shape[1], WIDTH):
        correlation = load(table, (correlation_row, at))
        merit = gain(correlation, load(table, (novelty_row, at))) if order_recursive else abs(correlation)
        best, choice = better(best, choice, merit, splat(at))
    # Of the lanes that hold the best merit, the one with the earliest atom.
    ranks = if_greater(splat(largest(best)), best, splat(-np.inf), splat(0) - choice - lane_numbers())
    return int(-largest(ranks))
