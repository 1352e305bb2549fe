"""The CUDA kernels. A block codes one signal at a time, and its threads share out the atoms.

The method is that of the CPU's Gram route: for each chosen atom, keep every atom's product with its
orthonormalised form, and from these update all correlations and novelties in place.
"""

import math
from typing import Any

from numba import cuda, float32, int32

MAX_THREADS = 128
_SCANNERS = 16  # threads that narrow down the others' best atoms


@cuda.jit(device=True)
def _product(columns: Any, a: int, b: int) -> float:
    total = float32(0)
    for at in range(columns.shape[0]):
        total += columns[at, a] * columns[at, b]
    return total


@cuda.jit
def fill_gram(columns: Any, gram: Any) -> None:
    for a in range(cuda.blockIdx.x, gram.shape[0], cuda.gridDim.x):
        for b in range(cuda.threadIdx.x, gram.shape[0], cuda.blockDim.x):
            gram[a, b] = _product(columns, a, b)


@cuda.jit(device=True)
def _best_of(merits: Any, choices: Any, start: int, stop: int, stride: int) -> tuple[float, int]:
    """The earlier atom wins a tie."""
    best, choice = merits[start], choices[start]
    for at in range(start + stride, stop, stride):
        if merits[at] > best or (merits[at] == best and choices[at] < choice):
            best, choice = merits[at], choices[at]
    return best, choice


@cuda.jit
def pursue(
    signals: Any,
    columns: Any,
    gram: Any,
    order_recursive: bool,
    least_energy: float,
    least_correlation: float,
    least_novelty: float,
    tables: Any,
    chosen: Any,
    weights: Any,
) -> None:
    """Code unit signals. A block's table has a row of products for each step, then correlations and novelties.

    All of a block's threads hold the same scalars, so they reach the same barriers.
    """
    merits = cuda.shared.array(MAX_THREADS, float32)
    choices = cuda.shared.array(MAX_THREADS, int32)
    thread, threads, table = cuda.threadIdx.x, cuda.blockDim.x, tables[cuda.blockIdx.x]
    n_atoms, steps = columns.shape[1], chosen.shape[1]
    correlations, novelties = table[steps], table[steps + 1]

    for signal in range(cuda.blockIdx.x, signals.shape[0], cuda.gridDim.x):
        for atom in range(thread, n_atoms, threads):
            total = float32(0)
            for at in range(columns.shape[0]):
                total += signals[signal, at] * columns[at, atom]
            correlations[atom], novelties[atom] = total, 1

        energy, taken = float32(1), 0
        while taken < steps and (least_energy == 0 or energy > least_energy):
            merits[thread], choices[thread] = -1, 0
            for atom in range(thread, n_atoms, threads):
                merit = abs(correlations[atom])
                if order_recursive:
                    merit = merit * merit / novelties[atom] if novelties[atom] > least_novelty else float32(0)
                if merit > merits[thread]:
                    merits[thread], choices[thread] = merit, atom
            cuda.syncthreads()
            if thread < _SCANNERS:
                merits[thread], choices[thread] = _best_of(merits, choices, thread, threads, _SCANNERS)
            cuda.syncthreads()
            best = _best_of(merits, choices, 0, min(threads, _SCANNERS), 1)[1]
            correlation, novelty = correlations[best], novelties[best]
            cuda.syncthreads()
            if novelty <= least_novelty or abs(correlation) <= least_correlation:
                break

            length = float32(math.sqrt(novelty))
            weight = correlation / length
            for atom in range(thread, n_atoms, threads):
                product = gram[best, atom] if gram.shape[0] == n_atoms else _product(columns, best, atom)
                for earlier in range(taken):
                    product -= table[earlier, best] * table[earlier, atom]
                table[taken, atom] = product = length if atom == best else product / length
                correlations[atom] -= weight * product
                novelties[atom] -= product * product
            if thread == 0:
                chosen[signal, taken], weights[signal, taken] = best, weight
            energy -= weight * weight
            taken += 1

        cuda.syncthreads()
        if thread == 0:
            for step in range(taken, steps):
                chosen[signal, step], weights[signal, step] = 0, 0
            for step in range(taken - 1, -1, -1):
                for later in range(step + 1, taken):
                    weights[signal, step] -= table[step, chosen[signal, later]] * weights[signal, later]
                weights[signal, step] /= table[step, chosen[signal, step]]
        cuda.syncthreads()
