"""Devices: other hardware on which some coders can run their kernels."""

from abc import abstractmethod
from collections.abc import Callable, Set
from contextvars import ContextVar
from typing import Any, ClassVar

import attrs

from faceplug.components.base import Component


@attrs.frozen
class Device(Component):
    """Offers kernels to coders, which keep their options, checks and results. The rest runs on the CPU."""

    kind = "device"

    coders: ClassVar[Set[str]]
    """The names of the coders that it has a kernel for."""

    @abstractmethod
    def check(self) -> None:
        """Raise a `FaceplugError` that says what is missing, unless the hardware is ready."""

    @abstractmethod
    def kernel(self, coder: str) -> Callable[..., Any]:
        """The kernel for one of `coders`, with the signature that this coder documents."""


chosen_device: ContextVar[Device | None] = ContextVar("device", default=None)
