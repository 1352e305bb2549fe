"""Tools for numba kernels. Importing this imports numba, so plugins do it only when they solve."""

from faceplug.kernels.jit import kernel

__all__ = ["kernel"]
