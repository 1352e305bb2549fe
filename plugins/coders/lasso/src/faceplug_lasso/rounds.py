"""The outer loop. In each round, one matrix product gives every signal's gradient on every atom.

Each signal then takes its support and the atoms that most violate optimality, minimises a quadratic
model of the loss on those alone, and steps towards that minimum. The model is exact for a squared
loss; for a Huber loss it is Newton's, with a damping that fades. Gradients come from the true
residuals, so rounding in the model costs a round and never accuracy.
"""

from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  (the kernels' BLAS must be loaded before its threads can be limited)
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from faceplug import Codes, Dictionary, Floats, Ints, report_unconverged
from faceplug.kernels import kernel
from faceplug.maths import row_norms
from faceplug.parallel import map_chunks
from faceplug_lasso.active_set import lined_zeros, minimise_model

Flags = NDArray[np.bool_]

_MAX_ROUNDS = 500
_ROUNDING = 2e-7  # of a residual's norm: what float32 leaves of a gradient
_NONE = np.empty((0, 0), np.float32)
_NONE.flags.writeable = False


class Problem(NamedTuple):
    penalty: float
    ridge: float
    positive: bool
    limit: float
    """Where the Huber loss turns linear; infinite for a squared loss."""
    precision: float


def minimise(problem: Problem, signals: Floats, dictionary: Dictionary, weights: Floats | None) -> Codes:
    atoms = dictionary.atoms
    plain = weights is None and problem.limit == np.inf
    gram = (dictionary.gram if plain and dictionary.gram_fits and dictionary.dimension > 32 else _NONE).view()
    gram.flags.writeable = False
    originals = dictionary.first_copies == np.arange(len(atoms)) if not problem.ridge else np.ones(len(atoms), bool)

    def work(rows: slice) -> tuple[Codes, int]:
        residuals = signals[rows].astype(np.float64)
        factors = np.ones_like(residuals) if weights is None else weights[rows].astype(np.float64)
        codes, damping = np.zeros((len(residuals), len(atoms))), np.ones(len(residuals))
        unsolved = np.arange(len(residuals))
        for _ in range(_MAX_ROUNDS):
            pulls = (factors[unsolved] * residuals[unsolved].clip(-problem.limit, problem.limit)).astype(np.float32)
            slopes, slack = pulls @ atoms.T, problem.precision * problem.penalty + _ROUNDING * row_norms(pulls)
            unsolved = unsolved[
                _round(problem, atoms, gram, originals, unsolved, slopes, slack, factors, residuals, codes, damping)
            ]
            if not len(unsolved):
                break
        return csr_array(codes.astype(np.float32)), len(unsolved)

    chunks = map_chunks(work, len(signals), 64 if atoms.shape[1] > 32 else 256, "Lasso")
    report_unconverged("the lasso", sum(unsolved for _, unsolved in chunks))
    return (
        vstack([codes for codes, _ in chunks], format="csr") if chunks else csr_array((0, len(atoms)), dtype=np.float32)
    )


@kernel
def _round(
    problem: Problem,
    atoms: Floats,
    gram: Floats,
    allowed: Flags,
    signals: Ints,
    slopes: Floats,
    slack: Floats,
    weights: Floats,
    residuals: Floats,
    codes: Floats,
    damping: Floats,
) -> Flags:
    """Improve each of `signals` in place. Returns for each whether it may improve further."""
    moved = np.zeros(len(signals), np.bool_)
    for at, signal in enumerate(signals):
        code, residual, weight = codes[signal], residuals[signal], weights[signal]
        working = _working_set(problem, slopes[at], code, allowed, slack[at])
        if not len(working):
            continue
        model = _curvature(problem, atoms, gram, working, residual, weight, damping[signal])
        start, slope = np.empty(len(working)), np.empty(len(working))
        for place, atom in enumerate(working):
            start[place], slope[place] = code[atom], slopes[at, atom] - problem.ridge * code[atom]
        target = minimise_model(model, slope, start, problem.penalty, problem.positive, 0.5 * slack[at])

        change = np.zeros(len(residual))
        for place, atom in enumerate(working):
            amount, row = target[place] - start[place], atoms[atom]
            for axis in range(len(change) if amount else 0):
                change[axis] += amount * row[axis]
        step, before = 1.0, _objective(problem, residual, change, weight, start, target, 0.0)
        while step > 1e-6 and _objective(problem, residual, change, weight, start, target, step) >= before:
            step /= 2
        damping[signal] = min(1.0, damping[signal] * (0.4 if step == 1 else 3))
        if step > 1e-6:
            moved[at] = True
            for place, atom in enumerate(working):
                code[atom] = (1 - step) * start[place] + step * target[place]
            for axis in range(len(change)):
                residual[axis] -= step * change[axis]
    return moved


@kernel
def _working_set(problem: Problem, slopes: Floats, code: Floats, allowed: Flags, slack: float) -> Ints:
    """The support, then the atoms that most violate optimality. Empty if the code is optimal."""
    working, violators, excess = np.empty(len(code), np.int64), np.empty(len(code), np.int64), np.empty(len(code))
    size = count = 0
    optimal = True
    for atom in range(len(code)):
        slope = slopes[atom] - problem.ridge * code[atom]
        if code[atom]:
            working[size] = atom
            size += 1
            optimal &= abs(slope - np.copysign(problem.penalty, code[atom])) <= slack
        else:
            violators[count], excess[count] = atom, (slope if problem.positive else abs(slope)) - problem.penalty
            count += allowed[atom] & (excess[count] > slack)
    if optimal and not count:
        return working[:0]
    room = max(24, size // 3)
    low = high = 0.0
    for place in range(count if count > room else 0):
        high = max(high, excess[place])
    for _ in range(12 if count > room else 0):  # bisect for the level that about `room` atoms pass
        level, passing = (low + high) / 2, 0
        for place in range(count):
            passing += excess[place] > level
        low, high = (level, high) if passing >= room else (low, level)
    full = size + 2 * room
    for place in range(count):
        if excess[place] > low and size < full:
            working[size] = violators[place]
            size += 1
    return working[:size]


@kernel
def _curvature(
    problem: Problem, atoms: Floats, gram: Floats, working: Ints, residual: Floats, weight: Floats, damping: float
) -> Floats:
    """The model's Hessian on the working atoms. Only its lower triangle counts."""
    size = len(working)
    model = lined_zeros(size, size)
    if len(gram):
        for i in range(size):
            row = gram[working[i]]
            for j in range(i + 1):
                model[i, j] = row[np.uint64(working[j])]
    else:
        scales, scaled = np.empty(len(residual), np.float32), np.empty((size, len(residual)), np.float32)
        for axis, value in enumerate(residual):
            scales[axis] = np.sqrt(
                weight[axis] * (1 if abs(value) <= problem.limit else damping * problem.limit / abs(value))
            )
        for i in range(size):
            row = atoms[working[i]]
            for axis in range(len(scales)):
                scaled[i, axis] = row[axis] * scales[axis]
        products = np.dot(scaled, scaled.T)
        for i in range(size):
            for j in range(i + 1):
                model[i, j] = products[i, j]
    for i in range(size):  # a touch more keeps dependent atoms and float32 products solvable
        model[i, i] = model[i, i] * (1 + 2e-6) + problem.ridge
    return model


@kernel
def _objective(
    problem: Problem, residual: Floats, change: Floats, weight: Floats, start: Floats, target: Floats, step: float
) -> float:
    """The objective a share `step` of the way from `start` to `target`, less the atoms that stay at zero."""
    value = 0.0
    for axis in range(len(residual)):
        size = abs(residual[axis] - step * change[axis])
        inner = min(size, problem.limit)
        value += weight[axis] * inner * (size - inner / 2)
    for place in range(len(start)):
        coefficient = (1 - step) * start[place] + step * target[place]
        value += problem.penalty * abs(coefficient) + problem.ridge / 2 * coefficient**2
    return value
