"""`omp` and `ormp` on an NVIDIA GPU, through numba-cuda."""

from collections.abc import Callable
from typing import Any

import attrs

import faceplug

FACEPLUG_API = 1


@attrs.frozen
class Cuda(faceplug.Device):
    """Runs omp and ormp on an NVIDIA GPU, for whatever feature, learner or rule uses them."""

    name = "cuda"
    coders = frozenset({"omp", "ormp"})

    def check(self) -> None:
        try:
            from numba import cuda

            cause = "" if cuda.is_available() else "no GPU with a working driver and CUDA toolkit was found"
        except Exception as error:  # a missing driver or library fails in many ways
            cause = f"CUDA cannot be loaded ({error})"
        if cause:
            raise faceplug.FaceplugError(
                f"The device cuda cannot be used: {cause}. It needs an NVIDIA GPU and, from faceplug's source "
                'folder, pip install ".[cuda]". Leave out --device to run on the CPU.'
            )

    def kernel(self, coder: str) -> Callable[..., Any]:
        from faceplug_cuda.launch import pursue

        return pursue


@faceplug.hookimpl
def faceplug_devices() -> list[type[faceplug.Device]]:
    return [Cuda]
