"""Moves data to and from the GPU. A dictionary's atoms and Gram matrix go there once."""

import threading
import warnings
from typing import Any

import numpy as np
from numba import config, cuda

from faceplug import Dictionary, Floats, Ints
from faceplug.maths import row_norms, unit_rows
from faceplug_cuda import kernels

# The simulator starts a Python thread for each of the GPU's.
_THREADS, _BLOCKS = (2, 2) if config.ENABLE_CUDASIM else (kernels.MAX_THREADS, 2048)
_TABLE_VALUES = 2**28  # 1 GB of working memory
_launching = threading.Lock()  # one launch fills the GPU, and each needs its own working memory


def pursue(
    signals: Floats,
    dictionary: Dictionary,
    order_recursive: bool,
    tolerance: float,
    atoms: Ints,
    values: Floats,
    least_correlation: float,
    least_novelty: float,
) -> None:
    """Fill `atoms` and `values`, both signals x steps."""
    if not len(signals):
        return
    rows, units = atoms.shape[1] + 2, unit_rows(signals)
    blocks = max(1, min(len(signals), _BLOCKS, _TABLE_VALUES // (rows * len(dictionary))))
    floors = np.array([tolerance**2, least_correlation, least_novelty], np.float32)
    with _launching, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Grid size")  # that a small batch leaves the GPU partly idle
        columns, gram = dictionary.derived("cuda", lambda: _upload(dictionary))
        tables = cuda.device_array((blocks, rows, len(dictionary)), np.float32)
        chosen, weights = cuda.device_array(atoms.shape, np.int32), cuda.device_array(values.shape, np.float32)
        kernels.pursue[blocks, _THREADS](
            cuda.to_device(units), columns, gram, order_recursive, *floors, tables, chosen, weights
        )
        atoms[:] = dictionary.first_copies[chosen.copy_to_host()]
        values[:] = weights.copy_to_host() * row_norms(signals)[:, None]


def _upload(dictionary: Dictionary) -> tuple[Any, Any]:
    """The atoms as columns, so that neighbouring threads read neighbouring memory, and the Gram matrix if it fits."""
    columns = cuda.to_device(np.ascontiguousarray(dictionary.atoms.T))
    size = len(dictionary) if dictionary.gram_fits else 1
    gram = cuda.device_array((size, size), np.float32)
    kernels.fill_gram[min(size, _BLOCKS), _THREADS](columns, gram)
    return columns, gram
