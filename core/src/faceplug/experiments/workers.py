"""Where jobs run: on this machine's cores through joblib, or on a Dask cluster."""

import itertools
import logging
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from faceplug import parallel
from faceplug.experiments.cache import Cache
from faceplug.experiments.jobs import Job, Outcomes, PackedJob
from faceplug.support.errors import FaceplugError, cause
from faceplug.support.extras import needs_extra

Workers = Callable[[Sequence[Job]], Iterator[Outcomes]]
"""Runs jobs, caches their trials, and gives each job's outcomes as it ends."""

_CONNECT_SECONDS = 10


@contextmanager
def workers(scheduler: str | None, cache: Cache | None, keep_going: bool) -> Iterator[Workers]:
    if not keep_going:  # only in this process does a failure keep its traceback
        yield lambda jobs: (job.run(None, cache, keep_going=False) for job in jobs)
        return
    if scheduler is None:
        yield lambda jobs: _locally(jobs, cache)
        return
    with needs_extra("dask", "A scheduler"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FaceplugError(f"There is no Dask scheduler at {scheduler}: {error}") from error
    with _quiet("distributed"), _quiet("distributed.client"), client:
        try:
            yield lambda jobs: _on_cluster(jobs, cache, client)
        except (OSError, CancelledError, RuntimeError) as error:
            if client.status == "running" and not isinstance(error, CancelledError | ConnectionError):
                raise
            raise FaceplugError(
                f"The Dask scheduler at {scheduler} went away. Finished trials are kept: start it and run again."
            ) from error


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    """Dask logs a traceback for each failure that it also raises."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


def _locally(jobs: Sequence[Job], cache: Cache | None) -> Iterator[Outcomes]:
    """Processes times their threads never exceed the cores."""
    cores = parallel.thread_count()
    processes = min(cores, len(jobs))
    if processes <= 1:
        yield from (job.run(cores, cache) for job in jobs)
        return
    from concurrent.futures.process import BrokenProcessPool

    import joblib

    pool = joblib.Parallel(
        processes, return_as="generator_unordered", batch_size=1, initializer=_end_with, initargs=(os.getpid(),)
    )
    try:
        yield from pool(joblib.delayed(job.packed().run)(cores // processes, cache) for job in jobs)
    except BrokenProcessPool as error:
        raise FaceplugError(
            "A worker died, perhaps for want of memory. Finished cells are kept: run again with fewer --jobs."
        ) from error


def _end_with(parent: int) -> None:
    """A process that is killed cannot stop its workers, so each watches it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(2)

    if os.name == "posix":  # only there does an orphan get a new parent
        threading.Thread(target=watch, daemon=True).start()


def _on_cluster(jobs: Sequence[Job], cache: Cache | None, client: Any) -> Iterator[Outcomes]:
    """Data travels inside each task, never scattered, so the scheduler can send a lost worker's tasks again."""
    from distributed import as_completed

    waiting, running, finishing = iter(jobs), dict[Any, Job](), as_completed(loop=client.loop)

    def top_up() -> None:
        room = 2 * max(1, sum(client.nthreads().values())) - len(running)  # bounds the scheduler's memory
        for job in itertools.islice(waiting, max(room, 0)):
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the task is large
                future = client.submit(PackedJob.run, job.packed(), 1, None, pure=False)
            running[future] = job
            finishing.add(future)

    top_up()
    for future in finishing:
        job = running.pop(future)
        try:
            outcomes: Outcomes = future.result()
        except CancelledError:
            raise
        except Exception as error:  # whatever went wrong on the worker
            outcomes = job.failed(f"On the cluster: {cause(error)}")
        for key, outcome in outcomes.items():
            if cache and not isinstance(outcome, str):
                cache.save(key, outcome)
        yield outcomes
        top_up()
