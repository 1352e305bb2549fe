"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered and fused, but NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "forceinline": True,  # a call would pass lanes through memory, and count references to its arrays
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` when it is first called, and keep the result on disk where that is possible.

    It runs without the GIL and on one thread: spread it over cores with `faceplug.parallel.map_chunks`.
    """
    compiled: Callable[..., Any]
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # numba found no folder to write to
        compiled = numba.njit(**_OPTIONS)(function)
    return compiled
