"""How a check is declared and how it fails."""

import unittest
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import attrs
import numpy as np

from faceplug.parallel import jobs
from faceplug.support.arrays import Floats
from faceplug.support.errors import ModelUnavailableError


class ContractError(AssertionError):
    """A component breaks its contract."""


class NotCheckedError(unittest.SkipTest):
    """A check cannot run here, for the reason given. pytest reports it as skipped."""


@attrs.frozen
class Check:
    """One check. Its function's name says what must hold, and its docstring how to mend it."""

    function: Callable[[Any], None]

    def __str__(self) -> str:
        return self.function.__name__

    def __call__(self, component: Any) -> None:
        try:
            with warnings.catch_warnings(), jobs(None):
                warnings.simplefilter("error", RuntimeWarning)
                self.function(component)
        except NotCheckedError:
            raise
        except ModelUnavailableError as error:
            raise NotCheckedError(str(error)) from error
        except Exception as error:
            found = str(error) if isinstance(error, ContractError) else f"it raised {type(error).__name__}: {error}"
            if "read-only" in found:
                found = "it writes to its input, which it must copy first"
            raise ContractError(
                f"The {component.kind} {component.name} fails {self}: {found}. {self.function.__doc__}"
            ) from error


class Contract(list[Check]):
    """The checks of one kind. Use it as a decorator to add one."""

    def __call__(self, function: Callable[[Any], None]) -> Callable[[Any], None]:
        self.append(Check(function))
        return function


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ContractError(otherwise)


def require_array(array: Any, shape: tuple[int, ...], what: str) -> None:
    """A finite float array of that shape."""
    require(isinstance(array, np.ndarray), f"the {what} are a {type(array).__name__}, not a numpy array")
    require(array.shape == shape, f"the {what} have the shape {array.shape}, not {shape}")
    require(array.dtype.kind == "f", f"the {what} are {array.dtype}, not floats")
    require(np.isfinite(array).all(), f"the {what} hold NaN or infinity")


def require_close(a: Floats, b: Floats, otherwise: str, share: float = 2e-3) -> None:
    """Equal but for rounding, which differs between batch sizes."""
    require(a.shape == b.shape and np.linalg.norm(a - b) <= share * np.linalg.norm(b) + 1e-12, otherwise)


def require_rows_independent(work: Callable[[Any], Floats], rows: Any, what: str, share: float = 2e-3) -> None:
    """`work` gives each row the same result alone, in any order and in any batch."""
    together = work(rows)
    require_close(work(rows[::-1].copy())[::-1], together, f"the {what} depend on the order of the batch", share)
    apart = np.concatenate([work(rows[:1]), work(rows[1:4]), work(rows[4:])])
    require_close(apart, together, f"the {what} depend on what else is in the batch", share)


def require_repeatable(work: Callable[[], Floats], what: str) -> None:
    """`work` gives the very same result again, on one thread and on three."""
    with jobs(1):
        first, second = work(), work()
    require(np.array_equal(first, second), f"the {what} differ between two equal calls")
    with jobs(3):
        require(np.array_equal(first, work()), f"the {what} depend on the number of threads")


@contextmanager
def unchanged(*arrays: Any) -> Iterator[None]:
    before = [array.copy() for array in arrays]
    yield
    require(all(map(np.array_equal, arrays, before)), "it changed its input")
