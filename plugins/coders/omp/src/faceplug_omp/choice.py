"""The choice of the next atom, which both routes share. They scale each signal to unit norm first."""

from typing import Any

import numpy as np

from faceplug.kernels import kernel
from faceplug.kernels.simd import if_greater, splat

# Below these, float32 rounding is all that is left.
LEAST_CORRELATION = np.float32(4e-6)
LEAST_NOVELTY = np.float32(4e-6)
"""An atom's novelty is the squared length of its part outside the span of the chosen atoms."""


@kernel
def gain(correlation: Any, novelty: Any) -> Any:
    """How much an atom would lower the squared residual: ORMP's merit, where OMP's is |correlation|."""
    return if_greater(novelty, splat(LEAST_NOVELTY), correlation * correlation / novelty, splat(0))


@kernel
def better(best: Any, choice: Any, merit: Any, atom: Any) -> tuple[Any, Any]:
    """The running best and its atom, in each lane. The earlier atom wins a tie."""
    return if_greater(merit, best, merit, best), if_greater(merit, best, atom, choice)


@kernel
def length(signal: Any) -> float:
    """In float64, since squares of large or small float32 values leave its range."""
    energy = 0.0
    for value in signal:
        energy += np.float64(value) * np.float64(value)
    return np.sqrt(energy)
