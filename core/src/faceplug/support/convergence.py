"""How a solver says that it stopped at its step limit, so that this is counted and said once."""

import collections
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from faceplug.support.progress import setting

_reports: ContextVar[list[tuple[str, int]] | None] = ContextVar("unconverged", default=None)


def report_unconverged(solver: str, count: int = 1) -> None:
    """Say that `solver` left `count` problems unsolved at its step limit. A count of 0 says nothing.

    An experiment adds these up in its result. Anywhere else they become one warning.
    """
    reports = _reports.get()
    if count and reports is not None:
        reports.append((solver, int(count)))
    elif count:
        warnings.warn(unconverged_note(solver, count), stacklevel=2)


def unconverged_note(solver: str, count: int) -> str:
    return f"{solver} stopped at its step limit in {count} of its problems, so those answers are not exact"


@contextmanager
def counting_unconverged() -> Iterator[Mapping[str, int]]:
    """Collect the reports of the block, from all its threads. The counts are ready when it ends."""
    counts = collections.Counter[str]()
    with setting(_reports, list[tuple[str, int]]()) as reports:
        yield counts
    for solver, count in reports or ():
        counts[solver] += count


@contextmanager
def reporting_once() -> Iterator[None]:
    """Pass the block's reports on as one for each solver."""
    with counting_unconverged() as counts:
        yield
    for solver, count in counts.items():
        report_unconverged(solver, count)
