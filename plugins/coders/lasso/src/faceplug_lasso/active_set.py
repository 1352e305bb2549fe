"""An exact active-set method for a small lasso, on one table that the sweep operator keeps up to date.

With the active atoms A swept, the table holds -inverse(H_AA), the regressions of the other atoms on
A, and their Schur complement. So an atom enters or leaves by one rank-one update, and nothing is solved.
"""

import numpy as np

from faceplug import Floats
from faceplug.kernels import kernel
from faceplug.kernels.simd import LINE_BYTES, load_line, store

_DEPENDENT = 5e-7  # an atom with less than this share of its curvature left stays out
_LINE = LINE_BYTES // 8
# Four updates wait and then reach the table in one pass. Beside it are rows for their columns, the same
# over their pivots, the table's present diagonal, and the goals.
_WAITING = _SCALED = 4
_DIAGONAL, _GOAL = 8, 9


@kernel
def minimise_model(table: Floats, slope: Floats, start: Floats, penalty: float, positive: bool, slack: float) -> Floats:
    """The x that minimises 0.5 (x - start)' H (x - start) - slope' (x - start) + penalty |x|_1.

    `table` holds H's lower triangle, from `lined_zeros`, and is overwritten.
    """
    size = len(start)
    x, signs, floor = start.copy(), np.zeros(size), np.empty(size)
    # For an active atom, its value at the minimum with the present signs; for another, its slope there.
    rows, waiting = lined_zeros(_GOAL + 1, size), 0
    goal, diagonal = rows[_GOAL], rows[_DIAGONAL]
    for i in range(size):
        goal[i], diagonal[i], floor[i] = slope[i], table[i, i], _DEPENDENT * table[i, i]
    for i in range(size):
        if x[i] and diagonal[i] > floor[i]:
            signs[i] = np.sign(x[i])
            waiting = _sweep(table, rows, waiting, i, penalty * signs[i], start[i], 1.0)
        elif x[i]:
            floor[i] = np.inf  # it keeps its value for this round

    for _ in range(10 * size):
        share, leaving = 1.0, -1
        for i in range(size):
            if goal[i] * signs[i] < 0 and x[i] / (x[i] - goal[i]) < share:
                share, leaving = x[i] / (x[i] - goal[i]), i
        for i in range(size):
            x[i] += share * (goal[i] - x[i]) if signs[i] else 0.0
        if leaving >= 0:
            waiting = _sweep(table, rows, waiting, leaving, 0.0, penalty * signs[leaving], -1.0)
            x[leaving] = signs[leaving] = 0
            continue

        best, entering = 0.0, -1
        for i in range(size):
            excess = (goal[i] if positive else abs(goal[i])) - penalty
            if not signs[i] and excess > slack and diagonal[i] > floor[i] and excess * excess > best * diagonal[i]:
                best, entering = excess * excess / diagonal[i], i
        if entering < 0:
            break
        signs[entering] = np.sign(goal[entering])
        waiting = _sweep(table, rows, waiting, entering, penalty * signs[entering], 0.0, 1.0)
    return x


@kernel
def _sweep(table: Floats, rows: Floats, count: int, pivot: int, aim: float, base: float, direction: float) -> int:
    """Bring an atom in (direction 1) or take it out (-1), and return how many updates now wait.

    Its goal, a slope or a value, is driven to `aim`; it becomes the other, counted from `base`.
    """
    size = len(table)
    for i in range(pivot):
        rows[count, i] = table[pivot, i]
    for i in range(np.uint64(pivot), np.uint64(size)):
        rows[count, i] = table[i, pivot]
    for earlier in range(count):
        _subtract(rows, count, rows[_SCALED + earlier, pivot], earlier)
    inverse, rows[count, pivot] = 1 / rows[_DIAGONAL, pivot], rows[_DIAGONAL, pivot]
    move = (rows[_GOAL, pivot] - aim) * inverse
    _subtract(rows, _GOAL, move, count)
    rows[count, pivot] -= direction  # which makes the pivot's row and column part of the same rank-one update
    for at in range(0, size, _LINE):
        column = load_line(rows, (count, at))
        store(rows, (_SCALED + count, at), column * inverse)
        store(rows, (_DIAGONAL, at), load_line(rows, (_DIAGONAL, at)) - column * column * inverse)
    rows[_GOAL, pivot], rows[_DIAGONAL, pivot] = base + direction * move, -inverse
    if count + 1 < _WAITING:
        return count + 1
    for i in range(size):
        a, b, c, d = rows[_SCALED, i], rows[_SCALED + 1, i], rows[_SCALED + 2, i], rows[_SCALED + 3, i]
        for at in range(0, i, _LINE):
            entries = load_line(table, (i, at)) - a * load_line(rows, (0, at)) - b * load_line(rows, (1, at))
            store(table, (i, at), entries - c * load_line(rows, (2, at)) - d * load_line(rows, (3, at)))
    return 0


@kernel
def _subtract(rows: Floats, target: int, factor: float, source: int) -> None:
    for at in range(0, rows.shape[1], _LINE):
        store(rows, (target, at), load_line(rows, (target, at)) - factor * load_line(rows, (source, at)))


@kernel
def lined_zeros(count: int, length: int) -> Floats:
    """Rows that start on cache lines, and take an odd number of them so that a column spreads over the cache."""
    width = ((length + _LINE - 1) // _LINE | 1) * _LINE
    memory = np.zeros(count * width + _LINE)
    start = (_LINE - np.int64(memory.ctypes.data) // 8 % _LINE) % _LINE
    return memory[start : start + count * width].reshape(count, width)
