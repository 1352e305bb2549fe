"""An exact active-set method for a small lasso, on one table that the sweep operator keeps up to date.

With the active atoms A swept, the table holds -inverse(H_AA), the regressions of the other atoms on
A, and their Schur complement. So an atom enters or leaves by one rank-one update, and nothing is solved.
"""

import numpy as np

from faceplug import Floats
from faceplug.kernels import kernel

_DEPENDENT = 5e-7  # an atom with less than this share of its curvature left stays out


@kernel
def minimise_model(table: Floats, slope: Floats, start: Floats, penalty: float, positive: bool, slack: float) -> Floats:
    """The x that minimises 0.5 (x - start)' H (x - start) - slope' (x - start) + penalty |x|_1.

    `table` holds H's lower triangle, in rows padded to whole vectors, and is overwritten.
    """
    size = len(start)
    x, signs, floor = start.copy(), np.zeros(size), np.empty(size)
    # For an active atom, its value at the minimum with the present signs; for another, its slope there.
    goal, column = slope.copy(), np.zeros(table.shape[1])
    for i in range(size):
        floor[i] = _DEPENDENT * table[i, i]
    for i in range(size):
        if x[i] and table[i, i] > floor[i]:
            signs[i] = np.sign(x[i])
            _sweep(table, goal, column, i, penalty * signs[i], start[i], 1.0)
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
            _sweep(table, goal, column, leaving, 0.0, penalty * signs[leaving], -1.0)
            x[leaving] = signs[leaving] = 0
            continue

        best, entering = 0.0, -1
        for i in range(size):
            excess = (goal[i] if positive else abs(goal[i])) - penalty
            if not signs[i] and excess > slack and table[i, i] > floor[i] and excess * excess > best * table[i, i]:
                best, entering = excess * excess / table[i, i], i
        if entering < 0:
            break
        signs[entering] = np.sign(goal[entering])
        _sweep(table, goal, column, entering, penalty * signs[entering], 0.0, 1.0)
    return x


@kernel
def _sweep(table: Floats, goal: Floats, column: Floats, pivot: int, aim: float, base: float, direction: float) -> None:
    """Bring an atom in (direction 1) or take it out (-1).

    Its entry of `goal`, a slope or a value, is driven to `aim`; it becomes the other, counted from `base`.
    """
    size = len(goal)
    for i in range(size):
        column[i] = table[pivot, i] if i <= pivot else table[i, pivot]
    inverse = 1 / column[pivot]
    move = (goal[pivot] - aim) * inverse
    for i in range(size):
        goal[i] -= move * column[i]
    goal[pivot] = base + direction * move
    for i in range(size):
        factor = column[i] * inverse
        for j in range((i + 8) & ~7):
            table[i, j] -= factor * column[j]
    for i in range(size):
        table[max(i, pivot), min(i, pivot)] = direction * column[i] * inverse
    table[pivot, pivot] = -inverse
