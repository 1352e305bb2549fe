"""Pursuit on the Gram matrix, for large signals: after one matrix product the dimension costs nothing.

Each vector lane holds one atom. For each chosen atom the kernel keeps every atom's product with its
orthonormalised form, and from these it updates all correlations in place.
"""

from typing import Any

import numpy as np

from faceplug import Dictionary, Floats, Ints
from faceplug.kernels import kernel
from faceplug.kernels.simd import WIDTH, aligned_zeros, if_greater, lane_numbers, largest, load, splat, store
from faceplug.parallel import map_chunks
from faceplug_omp.choice import LEAST_CORRELATION, LEAST_NOVELTY, better, gain, length

_CHUNK = 160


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
        table = aligned_zeros(-(-len(dictionary) // WIDTH), steps + 2, WIDTH)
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
    """For each block of atoms, `table` has a row of products for each step, then the correlations and the novelties."""
    steps = atoms.shape[1]
    overlaps = np.empty(steps, np.float32)
    for signal in range(len(signals)):
        norm = length(signals[signal])
        if norm == 0:
            continue
        chosen, weights = atoms[signal], values[signal]
        for block in range(len(table)):
            store(table, (block, steps, 0), _block_of(correlations, signal, table, block, steps) / np.float32(norm))
            store(table, (block, steps + 1, 0), splat(1))

        energy, taken = 1.0, 0
        while taken < steps and (tolerance == 0 or energy > tolerance * tolerance):
            atom = _best_atom(table, order_recursive)
            home, lane = divmod(atom, WIDTH)
            correlation, novelty = table[home, steps, lane], table[home, steps + 1, lane]
            if novelty <= LEAST_NOVELTY or abs(correlation) <= LEAST_CORRELATION:
                break
            inverse = np.float32(1) / np.sqrt(novelty)
            chosen[taken], weights[taken] = atom, correlation * inverse
            energy -= weights[taken] ** 2
            for earlier in range(taken):
                overlaps[earlier] = table[home, earlier, lane]
            for turn in range(len(table) if taken + 1 < steps else 0):
                block = turn if taken % 2 else len(table) - 1 - turn  # to and fro, to start with what is still cached
                product = _block_of(gram, atom, table, block, taken)
                for earlier in range(taken):
                    product -= overlaps[earlier] * load(table, (block, earlier, 0))
                product *= inverse
                store(table, (block, taken, 0), product)
                store(table, (block, steps, 0), load(table, (block, steps, 0)) - weights[taken] * product)
                store(table, (block, steps + 1, 0), load(table, (block, steps + 1, 0)) - product * product)
            table[home, taken, lane] = novelty * inverse
            table[home, steps, lane] = table[home, steps + 1, lane] = 0
            taken += 1

        for step in range(taken - 1, -1, -1):
            home, lane = divmod(chosen[step], WIDTH)
            weights[step] /= table[home, step, lane]
            for earlier in range(step):
                weights[earlier] -= table[home, earlier, lane] * weights[step]
            weights[step] *= norm


@kernel
def _block_of(matrix: Floats, row: int, table: Floats, block: int, spare: int) -> Any:
    """A block of one row. The last may be short, and goes through a row of the table whose spare lanes stay zero."""
    start = block * WIDTH
    if start + WIDTH <= matrix.shape[1]:
        return load(matrix, (row, start))
    for lane in range(matrix.shape[1] - start):
        table[block, spare, lane] = matrix[row, np.uint64(start + lane)]
    return load(table, (block, spare, 0))


@kernel
def _best_atom(table: Floats, order_recursive: bool) -> int:
    best = choice = splat(0)
    for block in range(len(table)):
        correlation, novelty = load(table, (block, table.shape[1] - 2, 0)), load(table, (block, table.shape[1] - 1, 0))
        best, choice = better(
            best, choice, gain(correlation, novelty) if order_recursive else abs(correlation), splat(block * WIDTH)
        )
    # Of the lanes that hold the best merit, the one with the earliest atom.
    ranks = if_greater(splat(largest(best)), best, splat(-np.inf), splat(0) - choice - lane_numbers())
    return int(-largest(ranks))
